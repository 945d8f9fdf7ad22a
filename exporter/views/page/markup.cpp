#include "views/page/markup.h"

#include "views/characters.h"

namespace exporter::views {

std::string Markup::Escape(std::string_view text) {
  constexpr std::string_view kSpecial = "&<>\"'";
  std::string escaped;
  for (const char character : Printable(text)) {
    if (kSpecial.find(character) == std::string_view::npos) {
      escaped += character;
    } else {
      escaped += fmt::format("&#{};", static_cast<int>(character));
    }
  }
  return escaped;
}

std::string Markup::Escape(double number) { return fmt::format("{:.1f}", number); }

}  // namespace exporter::views
