#include "views/node.h"

#include <gtest/gtest.h>

namespace exporter::views {
namespace {

// Core 0 is another worker's, 1 is free, and the rest are held.
Node SharedMachine() {
  return {.cores = {{.number = 0, .utilization = 1},
                    {.number = 1, .utilization = 0.09, .allocated_ratio = 0},
                    {.number = 2, .utilization = 0.5, .allocated_ratio = 1},
                    {.number = 3, .utilization = 0.7, .allocated_ratio = 0.5},
                    {.number = 4, .utilization = 0.71, .allocated_ratio = 1},
                    {.number = 5, .allocated_ratio = 1}}};
}

// Each core's number, and a letter for its load.
std::string Sketch(const CoreGrid& grid) {
  std::string sketch;
  for (const Tile& tile : grid.tiles)
    sketch += std::to_string(tile.core->number) + "-lmh"[static_cast<int>(tile.load)];
  return sketch;
}

TEST(CoreGrid, WorkerViewPutsHeldCoresFirstAndAveragesOnlyThoseMeasured) {
  const Node node = SharedMachine();
  const CoreGrid grid = GridOf(node, std::nullopt);
  EXPECT_EQ(Sketch(grid), "2l3m4h5-1-0-");
  EXPECT_EQ(grid.title, "Worker utilization (4 held CPUs), average CPU 64%");
}

TEST(CoreGrid, NodeViewTreatsAllCoresAlike) {
  const Node node = SharedMachine();
  const CoreGrid grid = GridOf(node, GridView::kNode);
  EXPECT_EQ(Sketch(grid), "0h1l2l3m4h5-");
  EXPECT_EQ(grid.title, "Node utilization (6 CPUs), average CPU 60%");
}

TEST(CoreGrid, WithNoHoldingKnownItShowsTheNodeAndTheWorkerHasNoAverage) {
  const Node node{.cores = {{.number = 0, .utilization = 1}}};
  EXPECT_EQ(GridOf(node, std::nullopt).view, GridView::kNode);
  EXPECT_EQ(GridOf(node, GridView::kWorker).title, "Worker utilization (0 held CPUs), average CPU n/a");
}

}  // namespace
}  // namespace exporter::views
