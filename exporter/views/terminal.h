#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "views/table.h"

namespace exporter::views {

// The values are ANSI's.
enum class Ink : std::uint8_t { kPlain = 0, kBold = 1, kDim = 2, kRed = 31, kGreen = 32, kYellow = 33 };

// Lays out text for where it is going. Every method makes its text printable first.
struct Terminal {
  std::optional<std::size_t> width;  // Unset for a pipe or a file, where nothing is cut or wrapped.
  bool colour = false;

  // Heeds COLUMNS, NO_COLOR and TERM=dumb.
  static Terminal OfStandardOutput();

  std::string Paint(std::string_view text, Ink ink) const;
  // Ends the line. The cursor is at column `indent`, and so is the start of each further line.
  std::string Wrap(std::string_view text, std::size_t indent = 0, Ink ink = Ink::kPlain) const;
  // The header and the rows. To fit, it shortens long names, then leaves out minor columns.
  std::string Draw(const Table& table) const;
};

}  // namespace exporter::views
