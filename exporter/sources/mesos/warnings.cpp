#include "sources/mesos/warnings.h"

#include <algorithm>

#include "sources/mesos/placement.h"

namespace exporter::mesos {
namespace {

bool LosesCpuTime(const Node& node) {
  return std::any_of(node.allocations.begin(), node.allocations.end(), [](const Allocation& allocation) {
    return allocation.details->usage.used.Has(Resource::kCpu) &&
           !allocation.details->usage.at_most.Has(Resource::kCpu);
  });
}

bool LacksTimestamps(const AgentReading* reading) {
  return reading != nullptr &&
         std::any_of(reading->containers.begin(), reading->containers.end(), [](const auto& entry) {
           return entry.second.cpu_seconds && !entry.second.timestamp_seconds;
         });
}

}  // namespace

void AddWarnings(const std::vector<const AgentReading*>& readings, Snapshot& snapshot) {
  const std::vector<Node>& nodes = snapshot.nodes;
  const Counts& skipped = snapshot.skipped;
  const bool all_read = skipped.Get("job") + skipped.Get("task") + skipped.Get("allocation") == 0;
  if (all_read && std::any_of(nodes.begin(), nodes.end(), HasUnlistedWork)) {
    snapshot.warnings.push_back(
        {"agents hold more than the listed frameworks account for: an ACL hides frameworks, tasks or "
         "executors",
         "Allow the exporter's principal view_frameworks, view_tasks and view_executors for any user."});
  }
  if (std::any_of(nodes.begin(), nodes.end(), LosesCpuTime)) {
    snapshot.warnings.push_back(
        {"some executors have no idle CPU figure: their agent uses the posix/cpu isolator, which loses the "
         "CPU "
         "time of exited processes, or does not show its flags",
         "Start agents with cgroups/cpu in --isolation and allow the exporter view_flags, or set "
         "`host_exporters`."});
  }
  if (std::any_of(readings.begin(), readings.end(), LacksTimestamps)) {
    snapshot.warnings.push_back(
        {"some executors have no CPU figures: their statistics lack a timestamp, as in clusterd 1.11.0-0.7",
         "Upgrade those agents, or set `host_exporters`."});
  }
}

}  // namespace exporter::mesos
