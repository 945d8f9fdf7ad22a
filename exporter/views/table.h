#pragma once

// The tables that `report` and the status page both draw.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/snapshot.h"

namespace exporter::views {

// JSON and CSV always have every column; this says when people see it.
enum class Shown : std::uint8_t { kAlways, kIfRoom, kNever };

struct Column {
  std::string_view key;
  std::string_view title;
  bool numeric = false;
  Shown shown = Shown::kAlways;
};

struct Cell {
  std::string text;   // For people.
  std::string plain;  // For programs: a name as it is, or a number in base units. Empty if unknown.
};

Cell TextCell(std::string_view text);
Cell NumberCell(std::optional<double> number, std::string text);
Cell RatioCell(std::optional<double> ratio);

// The parts of a capacity or an allocation, as shares of it.
struct Bar {
  double used = 0;
  double unmeasured = 0;  // Proven neither used nor idle.
  double idle = 0;
  double otherwise_held = 0;  // On offer, or taken outside the scheduler.
  double free = 0;
};

struct Row {
  std::vector<Cell> cells;
  std::optional<Bar> bar;
  std::string_view url;        // The scheduler's own page, as the scheduler gave it.
  const Node* node = nullptr;  // Where the row is one.
};

struct Order {
  std::string column = "idle";
  bool ascending = false;
};

// Points into the snapshot that it was made from.
struct Table {
  std::string_view key;
  std::string title;
  std::vector<Column> columns;
  std::vector<Row> rows;
  std::size_t left_out = 0;    // Rows that match but rank too low.
  std::optional<Order> order;  // Unset where the rows have a fixed order.
  std::string note;

  const Cell& At(const Row& row, std::string_view column) const;
  // The positions of the columns that people see: one with no text in any row is not among them.
  std::vector<std::size_t> VisibleColumns() const;
  // "top 10 of 1,200", or nothing if every row is there.
  std::string Extent() const;
};

}  // namespace exporter::views
