#include "bridge/merge.h"

#include <algorithm>
#include <map>

#include "model/usage.h"

namespace exporter {
namespace {

// YARN says how many GPUs a node has handed out, but not to whom; the host knows.
void AdoptGpuCount(const Node& node, Allocation& allocation, std::span<const Workload* const> workloads) {
  if (allocation.allocated.Has(Resource::kGpu) || node.allocated.OrZero(Resource::kGpu) <= 0) return;
  for (const Workload* workload : workloads) {
    const bool own = std::ranges::find(allocation.details->parts, workload->part, &AllocationPart::id) !=
                     allocation.details->parts.end();
    if (own && workload->gpus > 0) allocation.allocated.Add(Resource::kGpu, workload->gpus);
  }
}

// Once every allocation is measured, the scheduler's coarser figure for the node must not compete with their
// sum.
void DropSchedulerFigures(Node& node) {
  const auto on_host = [](const Allocation& allocation) {
    return allocation.details->usage.basis == UsageBasis::kCgroup ||
           allocation.details->usage.basis == UsageBasis::kProcess;
  };
  if (node.allocations.empty() || !std::ranges::all_of(node.allocations, on_host)) return;
  node.usage.basis = UsageBasis::kNone;
  for (const Resource resource : kResources) {
    const auto measured = [resource](const Allocation& allocation) {
      return allocation.details->usage.at_most.Has(resource);
    };
    if (std::ranges::all_of(node.allocations, measured)) node.usage.Measure(resource, std::nullopt);
  }
}

}  // namespace

void MergeFeed(const Feed& feed, std::span<Node* const> workers) {
  struct Group {
    std::vector<const Workload*> workloads;
    std::vector<Holding> holdings;
  };
  std::map<std::string_view, Group> groups;
  for (const Workload& workload : feed.workloads) groups[workload.allocation].workloads.push_back(&workload);

  for (Node* node : workers) {
    const double threads = feed.threads.value_or(0);
    if (node->virtual_cores && threads <= 0) return;
    const double factor =
        node->virtual_cores ? CoresPerThread(node->capacity.OrZero(Resource::kCpu), threads) : 1;
    for (Allocation& allocation : node->allocations) {
      const auto found = groups.find(allocation.id);
      if (found == groups.end() || allocation.escapes_host) continue;
      AdoptGpuCount(*node, allocation, found->second.workloads);
      found->second.holdings.push_back({&allocation, factor});
    }
  }
  for (const auto& [id, group] : groups) ApplyWorkloads(group.holdings, group.workloads);
  for (Node* node : workers) DropSchedulerFigures(*node);
}

}  // namespace exporter
