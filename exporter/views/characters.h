#pragma once

// Showing text that a cluster's users wrote.

#include <cstddef>
#include <string>
#include <string_view>

namespace exporter::views {

// Valid UTF-8 in which each character that would steer a terminal, break the line or reverse the text
// around it is spelt out as JSON would spell it: ESC becomes \u001b.
std::string Printable(std::string_view text);

// How many columns of a terminal printable text takes.
std::size_t DisplayWidth(std::string_view text);

// Cuts printable text to `width` columns, in the middle, because ids tend to differ at their end.
std::string Shorten(std::string_view text, std::size_t width);

}  // namespace exporter::views
