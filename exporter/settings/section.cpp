#include "settings/section.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <numeric>
#include <set>
#include <sstream>

#include "io/error.h"
#include "io/files.h"
#include "model/text.h"

namespace exporter {
namespace {

constexpr std::size_t kMaxSettingsBytes = std::size_t{1} << 20;

std::size_t EditDistance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t at = 1; at < row.size(); ++at) {
      const std::size_t replaced = diagonal + (letter == to[at - 1] ? 0 : 1);
      diagonal = std::exchange(row[at], std::min({replaced, row[at] + 1, row[at - 1] + 1}));
    }
  }
  return row.back();
}

std::string Suggestion(std::string_view wrong, const Keys& right) {
  const std::string lower = Lower(wrong);
  const auto distance = [&](std::string_view key) { return EditDistance(lower, Lower(key)); };
  const auto nearest = std::ranges::min_element(right, {}, distance);
  if (nearest != right.end() && distance(*nearest) <= std::max(wrong.size(), nearest->size()) / 2) {
    return fmt::format("did you mean {}?", *nearest);
  }
  return fmt::format("expected one of {}", fmt::join(right, ", "));
}

// `{password:secret}`, with no space, is all key; only the part that looks like one may be shown.
std::string_view ShownKey(std::string_view key) {
  return key.substr(0, std::min(key.find_first_of(":= "), kMaxTextBytes));
}

struct DocumentStart : YAML::EventHandler {
  void OnDocumentStart(const YAML::Mark& mark) override { line = mark.line + 1; }
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark&, YAML::anchor_t) override {}
  void OnAlias(const YAML::Mark&, YAML::anchor_t) override {}
  void OnScalar(const YAML::Mark&, const std::string&, YAML::anchor_t, const std::string&) override {}
  void OnSequenceStart(const YAML::Mark&, const std::string&, YAML::anchor_t,
                       YAML::EmitterStyle::value) override {}
  void OnSequenceEnd() override {}
  void OnMapStart(const YAML::Mark&, const std::string&, YAML::anchor_t, YAML::EmitterStyle::value) override {
  }
  void OnMapEnd() override {}
  int line = 0;
};

std::string FingerprintOf(const YAML::Node& node) {
  if (node.IsScalar()) return fmt::format("{}:{}", node.Scalar().size(), node.Scalar());
  std::vector<std::string> items;
  for (const auto& item : node) {
    items.push_back(node.IsMap() ? FingerprintOf(item.first) + FingerprintOf(item.second)
                                 : FingerprintOf(item));
  }
  if (node.IsMap()) std::ranges::sort(items);
  return fmt::format("[{}]", fmt::join(items, ","));
}

}  // namespace

struct Section::Content {
  struct Entry {
    std::string key;
    int line = 0;
    YAML::Node value;
  };

  std::string origin;
  std::string folder;
  std::string path;  // Of keys from the top, ending in a dot unless empty.
  int line = 0;      // From 1; 0 when the text is not a file's.
  YAML::Node node;
  std::vector<Entry> entries;

  [[noreturn]] void FailAt(int at_line, std::string_view key, std::string_view problem) const {
    std::string name = path + std::string(ShownKey(key));
    if (name.ends_with('.')) name.pop_back();
    throw SettingsError(fmt::format("{}{}: {}{}{}", origin, folder.empty() ? "" : fmt::format(":{}", at_line),
                                    name, name.empty() ? "" : ": ", problem));
  }

  const Entry* Find(std::string_view key) const {
    const auto found = std::ranges::find(entries, key, &Entry::key);
    return found == entries.end() || found->value.IsNull() ? nullptr : &*found;
  }

  std::shared_ptr<const Content> Open(const YAML::Node& mapping, std::string_view key, int at_line) const {
    if (!mapping.IsMap() && !mapping.IsNull()) FailAt(at_line, key, "must hold keys and values (key: value)");
    auto child = std::make_shared<Content>(
        Content{origin, folder, key.empty() ? path : fmt::format("{}{}.", path, key), at_line, mapping, {}});
    std::set<std::string> seen;
    for (const auto& item : mapping) {
      const Entry entry{item.first.Scalar(), item.first.Mark().line + 1, item.second};
      if (!seen.insert(entry.key).second) child->FailAt(entry.line, entry.key, "is given twice");
      child->entries.push_back(entry);
    }
    return child;
  }

  std::string TextOf(const YAML::Node& value, const Entry& entry) const {
    if (!value.IsScalar()) FailAt(entry.line, entry.key, "must be a single value; quote it if it has { or [");
    return std::string(Trim(value.Scalar()));
  }

  std::string PathOf(std::string text) const {
    const char* home = std::getenv("HOME");
    if (home != nullptr && (text == "~" || text.starts_with("~/"))) text.replace(0, 1, home);
    std::string whole = std::filesystem::absolute(std::filesystem::path(folder) / text).string();
    while (whole.size() > 1 && whole.ends_with('/')) whole.pop_back();
    return whole;
  }
};

Section Section::Parse(const std::string& text, const std::string& origin, const std::string& folder) {
  const Content top{origin, folder};
  try {
    // YAML::LoadAll() would never return from a stray comma, which it takes for ever more documents.
    std::istringstream stream(text);
    YAML::Parser parser(stream);
    DocumentStart start;
    const int allowed = Trim(text).ends_with("\n---") ? 2 : 1;
    for (int count = 1; parser.HandleNextDocument(start); ++count) {
      if (count > allowed)
        top.FailAt(start.line, {}, "a second document starts here; remove the --- or the stray comma");
    }
    return Section(top.Open(YAML::Load(text), {}, 1));
  } catch (const YAML::Exception& error) {
    // What follows a colon in these messages is the file's own text, which may be a secret.
    top.FailAt(error.mark.line + 1, {}, "not valid YAML: " + error.msg.substr(0, error.msg.find(':')));
  }
}

Section Section::Load(const std::string& file) {
  try {
    std::string text = ReadFile(file, kMaxSettingsBytes);
    // YAML allows a lone CR to end a line, but yaml-cpp would take the whole file for its first comment.
    if (text.find('\n') == std::string::npos) std::ranges::replace(text, '\r', '\n');
    return Parse(text, file, std::filesystem::absolute(file).parent_path());
  } catch (const Error& error) {
    throw SettingsError(error.what());
  }
}

void Section::Allow(const Keys& keys) const {
  for (const Content::Entry& entry : content_->entries) {
    if (std::ranges::find(keys, entry.key) != keys.end()) continue;
    const bool run_together = entry.key.find_first_of(":=") != std::string::npos;
    content_->FailAt(entry.line, entry.key,
                     run_together ? "write a colon and a space after the key"
                                  : "unknown key; " + Suggestion(ShownKey(entry.key), keys));
  }
}

bool Section::Has(std::string_view key) const { return content_->Find(key) != nullptr; }

std::vector<std::string> Section::Names() const {
  std::vector<std::string> names;
  names.reserve(content_->entries.size());
  for (const Content::Entry& entry : content_->entries) names.push_back(entry.key);
  return names;
}

std::optional<std::string> Section::Text(std::string_view key) const {
  const Content::Entry* entry = content_->Find(key);
  return entry == nullptr ? std::nullopt : std::optional(content_->TextOf(entry->value, *entry));
}

std::vector<std::string> Section::Texts(std::string_view key) const {
  const Content::Entry* entry = content_->Find(key);
  if (entry == nullptr) return {};
  if (!entry->value.IsSequence()) return {*Text(key)};
  std::vector<std::string> texts;
  for (const auto& item : entry->value) {
    if (!item.IsNull()) texts.push_back(content_->TextOf(item, *entry));
  }
  return texts;
}

std::optional<std::string> Section::Choice(std::string_view key, const Keys& choices) const {
  const std::optional<std::string> text = Text(key);
  if (!text) return std::nullopt;
  for (const std::string_view choice : choices) {
    if (Lower(choice) == Lower(*text)) return std::string(choice);
  }
  Fail(key,
       fmt::format("\"{}\" is not supported; {}", ShownKey(*text), Suggestion(ShownKey(*text), choices)));
}

std::optional<std::string> Section::Path(std::string_view key) const {
  const std::optional<std::string> text = Text(key);
  return text && !text->empty() ? std::optional(content_->PathOf(*text)) : std::nullopt;
}

std::vector<std::string> Section::Paths(std::string_view key) const {
  std::vector<std::string> paths = Texts(key);
  for (std::string& path : paths) path = content_->PathOf(path);
  return paths;
}

std::optional<bool> Section::Flag(std::string_view key) const {
  const Content::Entry* entry = content_->Find(key);
  bool flag = false;
  if (entry == nullptr) return std::nullopt;
  if (!YAML::convert<bool>::decode(entry->value, flag)) Fail(key, "must be true or false");
  return flag;
}

std::optional<std::size_t> Section::Count(std::string_view key) const {
  std::optional<std::string> text = Text(key);
  if (!text) return std::nullopt;
  std::erase(*text, '_');
  std::size_t count = 0;
  const char* const end = text->data() + text->size();
  const auto [stop, error] = std::from_chars(text->data(), end, count);
  if (error != std::errc() || stop != end) Fail(key, "must be a whole number, such as 20000");
  return count;
}

std::optional<Duration> Section::Time(std::string_view key) const {
  const std::optional<std::string> text = Text(key);
  if (!text) return std::nullopt;
  const std::optional<Duration> duration = ParseDuration(*text);
  if (!duration) Fail(key, "must be a duration with a unit, from 1ms to 7d, such as 15s or 1m30s");
  return duration;
}

Section Section::Child(std::string_view key) const {
  const Content::Entry* entry = content_->Find(key);
  return Section(entry == nullptr ? content_->Open({}, key, content_->line)
                                  : content_->Open(entry->value, key, entry->line));
}

std::vector<Section> Section::Children(std::string_view key) const {
  const Content::Entry* entry = content_->Find(key);
  if (entry == nullptr) return {};
  if (!entry->value.IsSequence()) return {Child(key)};
  std::vector<Section> children;
  for (const auto& item : entry->value) {
    const std::string name = fmt::format("{}[{}]", key, children.size());
    if (!item.IsNull()) children.push_back(Section(content_->Open(item, name, item.Mark().line + 1)));
  }
  return children;
}

void Section::Fail(std::string_view key, std::string_view problem) const {
  const auto found = std::ranges::find(content_->entries, key, &Content::Entry::key);
  content_->FailAt(found == content_->entries.end() ? content_->line : found->line, key, problem);
}

std::string Section::Fingerprint() const { return FingerprintOf(content_->node); }

std::optional<Duration> ParseDuration(std::string_view text) {
  constexpr double kDay = 86'400'000;
  constexpr std::array<std::pair<std::string_view, double>, 5> kUnits = {
      {{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}, {"d", kDay}}};
  double milliseconds = 0;
  while (!text.empty()) {
    const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
    text.remove_prefix(digits.size());
    const std::string_view unit = text.substr(0, text.find_first_of("0123456789."));
    text.remove_prefix(unit.size());
    const auto* found =
        std::ranges::find_if(kUnits, [&](const auto& each) { return each.first == Trim(unit); });
    const std::optional<double> number = ParseNumber(digits);
    if (!number || found == kUnits.end()) return std::nullopt;
    milliseconds += *number * found->second;
  }
  if (milliseconds < 1 || milliseconds > 7 * kDay) return std::nullopt;
  return Duration(static_cast<Duration::rep>(milliseconds));
}

}  // namespace exporter
