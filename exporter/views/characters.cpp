#include "views/characters.h"

#include <fmt/format.h>
#include <utf8proc.h>

#include "model/text.h"

namespace exporter::views {
namespace {

// Calls visit(code point, its bytes) for each character of valid UTF-8.
template <typename Visit>
void ForEachCharacter(std::string_view text, Visit visit) {
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &code);
    if (size <= 0) return;
    visit(code, text.substr(0, size));
    text.remove_prefix(size);
  }
}

bool IsControl(utf8proc_int32_t code) {
  const utf8proc_category_t category = utf8proc_category(code);
  const bool sets_direction = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return sets_direction || category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
         category == UTF8PROC_CATEGORY_ZP;
}

}  // namespace

std::string Printable(std::string_view text) {
  std::string printable;
  ForEachCharacter(RepairUtf8(text), [&](utf8proc_int32_t code, std::string_view bytes) {
    if (IsControl(code)) {
      printable += fmt::format("\\u{:04x}", code);
    } else {
      printable += bytes;
    }
  });
  return printable;
}

std::size_t DisplayWidth(std::string_view text) {
  std::size_t width = 0;
  ForEachCharacter(text, [&](utf8proc_int32_t code, std::string_view) { width += utf8proc_charwidth(code); });
  return width;
}

std::string Shorten(std::string_view text, std::size_t width) {
  const std::size_t whole = DisplayWidth(text);
  if (whole <= width) return std::string(text);
  if (width == 0) return {};

  const std::size_t head_ends = (width - 1) / 2;
  const std::size_t tail_starts = whole - (width - 1 - head_ends);
  std::string head;
  std::string tail;
  std::size_t column = 0;
  ForEachCharacter(text, [&](utf8proc_int32_t code, std::string_view bytes) {
    const std::size_t start = column;
    column += utf8proc_charwidth(code);
    const bool lost_its_base = column == start && tail.empty();  // A combining mark.
    if (column <= head_ends) head += bytes;
    if (start >= tail_starts && !lost_its_base) tail += bytes;
  });
  return head + "…" + tail;
}

}  // namespace exporter::views
