#include "sources/hyperqueue/window.h"

#include <gtest/gtest.h>

#include <cmath>

namespace exporter::hyperqueue {
namespace {

// Each task holds the CPU with its own number.
Overview OverviewOf(const std::vector<std::uint32_t>& tasks, std::vector<double> loads) {
  Overview overview{.resources = {"cpus"}, .cpus = std::move(loads)};
  for (const std::uint32_t task : tasks)
    overview.holds.push_back({.task = {1, task}, .index = task, .amount = 1});
  return overview;
}

std::vector<std::uint32_t> SteadyTasks(const Reading& reading) {
  std::vector<std::uint32_t> tasks;
  for (const Hold& hold : reading.overview.holds) {
    if (hold.steady) tasks.push_back(hold.task.task);
  }
  return tasks;
}

TEST(HyperQueueWindow, AveragesTheOverviewsAfterTheOneThatOpenedIt) {
  Window window;
  for (const double load : {0.125, 1.0, 0.5}) window.Add(OverviewOf({}, {load}));
  EXPECT_EQ(window.Close()->overview.cpus.at(0), 0.75);
  EXPECT_EQ(window.Close()->overview.cpus.at(0), 0.75);

  window.Add(OverviewOf({}, {0.25}));
  EXPECT_EQ(window.Close()->overview.cpus.at(0), 0.25);
}

TEST(HyperQueueWindow, CallsSteadyOnlyWhatIsInEveryOverview) {
  Window window;
  window.Add(OverviewOf({2, 0, 1}, {0}));
  window.Add(OverviewOf({3, 2, 0}, {0}));
  window.Add(OverviewOf({1, 3, 0, 2, 4}, {0}));
  EXPECT_EQ(SteadyTasks(*window.Close()), (std::vector<std::uint32_t>{0, 2}));

  window.Add(OverviewOf({5, 4, 0}, {0}));
  EXPECT_EQ(SteadyTasks(*window.Close()), (std::vector<std::uint32_t>{0, 4}));
}

TEST(HyperQueueWindow, StartsAgainWhenACpuGoesOffline) {
  Window window;
  window.Add(OverviewOf({0}, {0, 0}));
  window.Add(OverviewOf({0}, {0, 0}));
  window.Add(OverviewOf({0}, {0}));

  const Reading reading = *window.Close();
  EXPECT_TRUE(std::isnan(reading.overview.cpus.at(0)));
  EXPECT_TRUE(SteadyTasks(reading).empty());
}

}  // namespace
}  // namespace exporter::hyperqueue
