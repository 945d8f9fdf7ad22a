#pragma once

// One node close up: its figures, its cores and its GPUs.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "views/table.h"

namespace exporter::views {

// `name` may leave out the domain.
bool IsCalled(const Node& node, std::string_view name);

struct Fact {
  std::string_view label;
  std::string text;
};

// Only what is known.
std::vector<Fact> FactsOf(const Node& node);

// As in HyperQueue's dashboard. The Worker view puts held cores first and judges only their load; the Node
// view treats all of the machine's cores alike.
enum class GridView : std::uint8_t { kWorker, kNode };
enum class Hold : std::uint8_t { kHeld, kFree, kUnknown };
// kUnjudged: not measured, or not in the view.
enum class Load : std::uint8_t { kUnjudged, kLow, kMedium, kHigh };

struct Tile {
  const Core* core = nullptr;
  Hold hold = Hold::kUnknown;
  Load load = Load::kUnjudged;
};

struct CoreGrid {
  GridView view = GridView::kWorker;
  std::string title;
  std::vector<Tile> tiles;
};

// The Worker view unless `view` says otherwise, or it is not known which cores are held.
CoreGrid GridOf(const Node& node, std::optional<GridView> view);

inline constexpr std::string_view kNoCoresNote =
    "This source does not see single cores. The host source, run on the node, does.";

// Their job ids, or allocation ids where they have none.
std::string NamesOf(const std::vector<Holder>& holders);

Table CoresTable(const Node& node);
Table GpusTable(const Node& node);

}  // namespace exporter::views
