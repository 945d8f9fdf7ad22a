#include "sources/host/ledger.h"

#include <gtest/gtest.h>

#include "model/finish.h"
#include "sources/host/allocations.h"

namespace exporter::host {
namespace {

// A task of job 1 that holds 4 CPUs and 1,000 bytes.
Tenant TaskAt(int second, const char* number, double cpu_seconds) {
  Tenant task{.id = {kHyperQueue, "1", number},
              .basis = UsageBasis::kProcess,
              .read_at = Clock::time_point(std::chrono::seconds(second)),
              .cpu_seconds = cpu_seconds,
              .memory_bytes = 100};
  task.allocated.Set(Resource::kCpu, 4);
  task.allocated.Set(Resource::kMemory, 1000);
  return task;
}

Node QuietNodeWith(Ledger& ledger, const std::vector<Tenant>& tenants) {
  Snapshot snapshot{.single_host = true, .nodes = {Node{.name = "n01"}}};
  snapshot.nodes[0].machine.used.Set(Resource::kCpu, 1);
  AddAllocations(snapshot.nodes[0], ledger.Record(tenants), false);
  Finish(snapshot);
  return snapshot.nodes[0];
}

TEST(Ledger, ATaskThatStartedWithinTheWindowCountsAsBusy) {
  Ledger ledger;
  QuietNodeWith(ledger, {TaskAt(0, "old", 50)});

  const Node node = QuietNodeWith(ledger, {TaskAt(10, "new", 0), TaskAt(10, "old", 60)});

  const Usage& usage = node.allocations.at(0).details->usage;
  EXPECT_EQ(usage.idle.Get(Resource::kCpu), 3);
  EXPECT_EQ(usage.idle.Get(Resource::kMemory), 900);
  EXPECT_FALSE(usage.used.Has(Resource::kCpu));
  EXPECT_EQ(node.usage.idle.Get(Resource::kCpu), 3);
}

TEST(Ledger, ATaskThatRunsAgainUnderItsIdIsNew) {
  Ledger ledger;
  std::vector tenants = {TaskAt(0, "0", 1)};
  const std::string first = ledger.Record(tenants).at(0).workload.incarnation;
  tenants = {TaskAt(10, "0", 2)};
  tenants[0].origin = "another process";

  const Workload workload = ledger.Record(tenants).at(0).workload;

  EXPECT_NE(workload.incarnation, first);
  EXPECT_FALSE(workload.cpu);
  EXPECT_FALSE(workload.memory_bytes);
}

TEST(Ledger, GpuTimeAddsUpOnlyWhileTheSameGpusAreMeasured) {
  Ledger ledger;
  const auto record = [&](int second, std::vector<int> gpus) {
    std::vector tenants = {TaskAt(second, "0", 0)};
    tenants[0].gpus = std::move(gpus);
    tenants[0].gpu_use = 0.5;
    return ledger.Record(tenants).at(0).workload;
  };
  EXPECT_FALSE(record(0, {0}).gpu);
  EXPECT_EQ(record(10, {0}).gpu_seconds, 5);
  const Workload steady = record(30, {0});
  EXPECT_EQ(steady.gpu_seconds, 15);

  const Workload moved = record(40, {1});
  EXPECT_FALSE(moved.gpu);
  EXPECT_NE(moved.incarnation, steady.incarnation);
}

}  // namespace
}  // namespace exporter::host
