#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "io/deadline.h"

namespace exporter {

// Wrong flags or settings. The message starts with the file, line and key.
class SettingsError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Keys = std::vector<std::string_view>;

// One YAML mapping, read with types. A key with no value counts as absent. Getters throw SettingsError.
class Section {
 public:
  // `origin` names the text in errors. Relative paths in it start from `folder`.
  static Section Parse(const std::string& text, const std::string& origin, const std::string& folder = {});
  static Section Load(const std::string& file);

  // Refuses a repeated key, and any other than these, naming the nearest.
  void Allow(const Keys& keys) const;
  bool Has(std::string_view key) const;
  // For a mapping whose keys are the user's own names.
  std::vector<std::string> Names() const;

  std::optional<std::string> Text(std::string_view key) const;
  // A list, or one value in place of it.
  std::vector<std::string> Texts(std::string_view key) const;
  // One of `choices` in any case, returned as spelt there.
  std::optional<std::string> Choice(std::string_view key, const Keys& choices) const;
  // With `~` expanded, and made absolute.
  std::optional<std::string> Path(std::string_view key) const;
  std::vector<std::string> Paths(std::string_view key) const;
  std::optional<bool> Flag(std::string_view key) const;
  std::optional<std::size_t> Count(std::string_view key) const;
  // Prometheus's form, such as 500ms or 1m30s; above zero.
  std::optional<Duration> Time(std::string_view key) const;
  // An empty section if absent. The caller must Allow() its keys.
  Section Child(std::string_view key) const;
  std::vector<Section> Children(std::string_view key) const;

  // Throws SettingsError at the key's line, or the section's if it is absent.
  [[noreturn]] void Fail(std::string_view key, std::string_view problem) const;
  // Equal for equal content, whatever the layout and comments.
  std::string Fingerprint() const;

 private:
  struct Content;
  explicit Section(std::shared_ptr<const Content> content) : content_(std::move(content)) {}
  std::shared_ptr<const Content> content_;
};

// Nothing unless it is in Prometheus's form and above zero.
std::optional<Duration> ParseDuration(std::string_view text);

}  // namespace exporter
