#include "views/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "views/quantity.h"

namespace exporter::views {

Cell TextCell(std::string_view text) { return {std::string(text), std::string(text)}; }

Cell NumberCell(std::optional<double> number, std::string text) {
  return {std::move(text), number && std::isfinite(*number) ? fmt::to_string(*number) : ""};
}

Cell RatioCell(std::optional<double> ratio) { return NumberCell(ratio, FormatPercent(ratio)); }

const Cell& Table::At(const Row& row, std::string_view column) const {
  const auto found =
      std::find_if(columns.begin(), columns.end(), [&](const Column& each) { return each.key == column; });
  return row.cells.at(found - columns.begin());
}

std::vector<std::size_t> Table::VisibleColumns() const {
  std::vector<std::size_t> visible;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const auto filled = [&](const Row& row) { return !row.cells[index].text.empty(); };
    if (columns[index].shown != Shown::kNever && std::any_of(rows.begin(), rows.end(), filled)) {
      visible.push_back(index);
    }
  }
  return visible;
}

std::string Table::Extent() const {
  if (left_out == 0) return {};
  return fmt::format("top {} of {}", rows.size(), FormatNumber(static_cast<double>(rows.size() + left_out)));
}

}  // namespace exporter::views
