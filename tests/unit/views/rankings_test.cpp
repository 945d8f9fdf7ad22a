#include "views/rankings.h"

#include <gtest/gtest.h>

namespace exporter::views {
namespace {

Job JobHolding(const char* id, const char* user, double cpus, std::optional<double> idle) {
  Job job{.id = id, .user = user};
  job.allocated.Set(Resource::kCpu, cpus);
  job.usage.idle.Set(Resource::kCpu, idle);
  return job;
}

Snapshot FiveJobs() {
  return {.jobs = {JobHolding("unmeasured", "u1", 64, std::nullopt), JobHolding("busy", "u2", 8, 0),
                   JobHolding("asleep", "u2", 4, 4), JobHolding("half", "u3", 4, 2),
                   JobHolding("waiting", "u4", 0, std::nullopt)}};
}

std::string Listed(const Table& table, std::string_view column) {
  std::string listed;
  for (const Row& row : table.rows) listed += table.At(row, column).text + ";";
  return listed;
}

TEST(RankingTable, UnknownComesLastInBothDirections) {
  const Snapshot snapshot = FiveJobs();
  EXPECT_EQ(Listed(RankingTable(snapshot, Grouping::kJob, {}), "job_id"), "asleep;half;busy;unmeasured;");
  EXPECT_EQ(Listed(RankingTable(snapshot, Grouping::kJob, {.order = {.ascending = true}}), "job_id"),
            "busy;half;asleep;unmeasured;");
}

TEST(RankingTable, KeepsTheTopAndCountsTheRest) {
  const Snapshot snapshot = FiveJobs();
  const Table table = RankingTable(snapshot, Grouping::kJob, {.top = 2});
  EXPECT_EQ(Listed(table, "job_id"), "asleep;half;");
  EXPECT_EQ(table.Extent(), "top 2 of 4");
}

TEST(RankingTable, AUserWithNothingMeasuredHasNoIdleFigure) {
  const Snapshot snapshot = FiveJobs();
  const Table table = RankingTable(snapshot, Grouping::kUser, {});
  EXPECT_EQ(Listed(table, "user"), "u2;u3;u1;");
  EXPECT_EQ(Listed(table, "idle"), "4;2;n/a;");
  EXPECT_EQ(Listed(table, "idle_ratio"), "33%;50%;n/a;");
}

TEST(TotalsTable, WhatIsNotMeasuredIsDrawnAsNeitherUsedNorIdle) {
  Snapshot snapshot;
  snapshot.totals.capacity.Set(Resource::kCpu, 16);
  snapshot.totals.allocated.Set(Resource::kCpu, 8);
  snapshot.totals.used.Set(Resource::kCpu, 1);
  snapshot.totals.idle.Set(Resource::kCpu, 3);
  snapshot.totals.available.Set(Resource::kCpu, 6);
  const Bar bar = TotalsTable(snapshot).rows.at(0).bar.value();
  EXPECT_EQ((std::array{bar.used, bar.unmeasured, bar.idle, bar.otherwise_held, bar.free}),
            (std::array{1 / 16.0, 4 / 16.0, 3 / 16.0, 2 / 16.0, 6 / 16.0}));
}

}  // namespace
}  // namespace exporter::views
