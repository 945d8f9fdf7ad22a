#pragma once

#include <fmt/core.h>

#include <iterator>
#include <string>
#include <string_view>

namespace exporter::views {

// HTML in the making. Only the pattern, a literal, is markup: every argument is escaped.
class Markup {
  template <typename>
  using AsText = std::string;

 public:
  template <typename... Arguments>
  void Add(fmt::format_string<AsText<Arguments>...> pattern, const Arguments&... arguments) {
    fmt::format_to(std::back_inserter(html_), pattern, Escape(arguments)...);
  }

  const std::string& html() const { return html_; }

 private:
  static std::string Escape(std::string_view text);
  static std::string Escape(double number);

  std::string html_;
};

}  // namespace exporter::views
