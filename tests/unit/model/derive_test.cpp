#include <gtest/gtest.h>

#include "model/finish.h"
#include "model/usage.h"
#include "unit/random_snapshot.h"

namespace exporter {
namespace {

constexpr Resource kCpu = Resource::kCpu;

// One node, on which job "j<n>" holds each given number of CPUs.
Snapshot NodeWithJobs(std::initializer_list<double> cpus) {
  Snapshot snapshot{.timestamp_seconds = 10'000};
  Node& node = snapshot.nodes.emplace_back(Node{.name = "n"});
  node.capacity.Set(kCpu, 16);
  for (const double held : cpus) {
    Job& job = snapshot.jobs.emplace_back(Job{.id = "j" + std::to_string(snapshot.jobs.size()), .user = "u"});
    job.allocated.Set(kCpu, held);
    job.start_timestamp_seconds = 0;
    node.allocated.Add(kCpu, held);
    node.allocations.push_back({.id = job.id, .job_id = job.id, .allocated = job.allocated});
  }
  return snapshot;
}

TEST(Derive, OneAllocationsOveruseHidesNoOthersIdleness) {
  Snapshot snapshot = NodeWithJobs({2, 4});
  snapshot.nodes[0].allocations[0].details.Edit().usage.Measure(kCpu, 5);
  snapshot.nodes[0].allocations[1].details.Edit().usage.Measure(kCpu, 1);
  Finish(snapshot);
  EXPECT_EQ(snapshot.nodes[0].usage.idle.Get(kCpu), 3);
  EXPECT_EQ(snapshot.nodes[0].usage.used.Get(kCpu), 6);
  EXPECT_EQ(snapshot.jobs[0].usage.idle.Get(kCpu), 0);
  EXPECT_EQ(snapshot.users[0].idle.Get(kCpu), 3);
}

TEST(Derive, NothingMeasuredGivesNoFigure) {
  Snapshot snapshot = NodeWithJobs({4});
  Finish(snapshot);
  EXPECT_TRUE(snapshot.nodes[0].usage.idle.Empty());
  EXPECT_TRUE(snapshot.jobs[0].usage.used.Empty());
  EXPECT_TRUE(snapshot.totals.idle.Empty());
  EXPECT_EQ(snapshot.totals.measured_ratio.Get(kCpu), 0);
}

TEST(Derive, AFigureThatIsNoUpperBoundGivesNoIdleness) {
  Snapshot snapshot = NodeWithJobs({4});
  snapshot.nodes[0].allocations[0].details.Edit().usage.used.Set(kCpu, 1);
  Finish(snapshot);
  EXPECT_EQ(snapshot.jobs[0].usage.used.Get(kCpu), 1);
  EXPECT_TRUE(snapshot.jobs[0].usage.idle.Empty());
}

TEST(Derive, ANodeIsIdleByTheLargerOfItsTwoProofs) {
  for (const auto& [machine, idle] : {std::pair(1.0, 7.0), std::pair(6.0, 3.0)}) {
    Snapshot snapshot = NodeWithJobs({4, 4});
    snapshot.nodes[0].allocations[0].details.Edit().usage.Measure(kCpu, 1);
    snapshot.nodes[0].usage.at_most.Set(kCpu, machine);
    Finish(snapshot);
    EXPECT_EQ(snapshot.nodes[0].usage.idle.Get(kCpu), idle);
    EXPECT_FALSE(snapshot.nodes[0].usage.used.Has(kCpu));
  }
}

TEST(Derive, ALoadAverageCountsOnlyWhenAllJobsAreOldListedAndUnmeasured) {
  const auto idle_after = [](auto change) {
    Snapshot snapshot = NodeWithJobs({4, 4});
    snapshot.nodes[0].load_average = 1;
    change(snapshot);
    Finish(snapshot);
    return snapshot.nodes[0].usage.idle.Get(kCpu);
  };
  EXPECT_EQ(idle_after([](Snapshot&) {}), 7);
  EXPECT_EQ(idle_after([](Snapshot& young) { young.jobs[1].start_timestamp_seconds = 9'500; }), std::nullopt);
  EXPECT_EQ(idle_after([](Snapshot& hidden) { hidden.nodes[0].allocations.pop_back(); }), std::nullopt);
  EXPECT_EQ(idle_after([](Snapshot& measured) {
              measured.nodes[0].allocations[0].details.Edit().usage.Measure(kCpu, 3);
            }),
            1);
}

TEST(Caps, KeepTheLargestThenTheOldest) {
  Snapshot snapshot = NodeWithJobs({1, 1, 3, 1});
  snapshot.jobs[1].start_timestamp_seconds = -5;
  Finish(snapshot, {.jobs = 2});
  std::string kept;
  for (const Job& job : snapshot.jobs) kept += job.omitted ? "" : job.id;
  EXPECT_EQ(kept, "j1j2");
  EXPECT_EQ(snapshot.omitted.Get("job"), 2);
}

TEST(Rate, NeedsTwoSamplesThatAdvance) {
  EXPECT_EQ(Rate(10, 25, 30), 0.5);
  EXPECT_EQ(Rate(std::nullopt, 25, 30), std::nullopt);
  EXPECT_EQ(Rate(26, 25, 30), std::nullopt);
  EXPECT_EQ(Rate(10, 25, 0), std::nullopt);
}

TEST(ApplyWorkloads, SetsAMeasurementAgainstAllThatAJobHoldsOnTheHost) {
  Snapshot snapshot = NodeWithJobs({2, 6});
  std::vector<Allocation>& held = snapshot.nodes[0].allocations;
  const Workload workload{.basis = UsageBasis::kCgroup, .cpu = 4};
  ApplyWorkloads(std::vector<Holding>{{&held[0]}, {&held[1]}}, std::vector{&workload});
  Finish(snapshot);
  EXPECT_EQ(snapshot.nodes[0].usage.idle.Get(kCpu), 4);
  EXPECT_EQ(snapshot.nodes[0].usage.used.Get(kCpu), 4);
}

void ExpectIdleWithin(const Amounts& idle, const Amounts& allocated) {
  for (const Resource resource : kResources) {
    EXPECT_GE(idle.OrZero(resource), 0);
    EXPECT_LE(idle.OrZero(resource), allocated.Get(resource).value_or(INFINITY) + 1e-9);
  }
}

TEST(AnySnapshot, HasIdleBetweenZeroAndAllocated) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Snapshot snapshot = RandomSnapshot(seed).Make();
    Finish(snapshot);
    for (const Job& job : snapshot.jobs) ExpectIdleWithin(job.usage.idle, job.allocated);
    for (const Node& node : snapshot.nodes) {
      ExpectIdleWithin(node.usage.idle, node.allocated);
      for (const Allocation& each : node.allocations)
        ExpectIdleWithin(each.details->usage.idle, each.allocated);
    }
  }
}

TEST(AnySnapshot, IsNoIdlerWithAnAllocationLeftUnmeasured) {
  int lowered = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    Snapshot whole = RandomSnapshot(seed).Make();
    Snapshot partial = whole;
    for (Node& node : partial.nodes) {
      if (!node.allocations.empty())
        node.allocations[seed % node.allocations.size()].details.Edit().usage = {};
    }
    Finish(whole);
    Finish(partial);
    for (std::size_t index = 0; index < whole.jobs.size(); ++index) {
      const double before = whole.jobs[index].usage.idle.OrZero(kCpu);
      const double after = partial.jobs[index].usage.idle.OrZero(kCpu);
      EXPECT_LE(after, before) << seed;
      lowered += after < before ? 1 : 0;
    }
  }
  EXPECT_GT(lowered, 10);
}

}  // namespace
}  // namespace exporter
