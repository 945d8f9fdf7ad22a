#include "sources/host/allocations.h"

#include <algorithm>
#include <array>

#include "model/usage.h"

namespace exporter::host {
namespace {

using Entries = std::span<const Ledger::Entry>;

// A resource is known only if it is known for each tenant.
Amounts SumOfAll(const std::vector<const Tenant*>& tenants, Amounts Tenant::*field) {
  Amounts sum;
  for (const Resource resource : kResources) {
    std::optional<double> total = 0;
    for (const Tenant* tenant : tenants) {
      const std::optional<double> amount = (tenant->*field).Get(resource);
      // A tenant that is known to hold no GPU has no figure for them.
      const bool none = resource == Resource::kGpu && tenant->gpu_claims && tenant->gpu_claims->empty();
      total = SumIfBoth(total, none ? 0 : amount);
    }
    if (!tenants.empty() && (resource != Resource::kGpu || total > 0)) sum.Set(resource, total);
  }
  return sum;
}

Allocation ToAllocation(Entries parts) {
  const Tenant& first = *parts.front().tenant;
  Allocation allocation{
      .id = first.id.allocation, .job_id = first.job_id, .user = first.user, .scheduler = first.id.scheduler};
  AllocationDetails& details = allocation.details.Edit();
  details.cpu_seconds = parts.front().allocation_cpu_seconds;
  std::vector<const Tenant*> tenants;
  std::vector<const Workload*> workloads;
  for (const Ledger::Entry& part : parts) {
    const Tenant& tenant = *part.tenant;
    tenants.push_back(&tenant);
    workloads.push_back(&part.workload);
    if (!tenant.id.part.empty()) details.parts.push_back({tenant.id.part, tenant.allocated});
    if (!tenant.cpu_seconds) details.cpu_seconds.reset();
    if (tenant.user != allocation.user) allocation.user.clear();
    allocation.nested = allocation.nested || !tenant.Counted();
  }
  allocation.allocated.Add(SumOfAll(tenants, &Tenant::allocated));
  details.limit = SumOfAll(tenants, &Tenant::limit);
  ApplyWorkloads(std::array{Holding{.allocation = &allocation}}, workloads);
  return allocation;
}

void SetNodeAllocated(Node& node, Entries entries, bool managed) {
  std::vector<const Tenant*> counted;
  double newly_held_cpus = 0;
  for (const Ledger::Entry& entry : entries) {
    if (!entry.tenant->Counted()) continue;
    counted.push_back(entry.tenant);
    if (entry.is_new) newly_held_cpus += entry.tenant->allocated.OrZero(Resource::kCpu);
  }
  const Amounts sum = counted.empty() && managed ? ZeroCpuAndMemory() : SumOfAll(counted, &Tenant::allocated);
  for (const Resource resource : {Resource::kCpu, Resource::kMemory}) {
    node.allocated.Set(resource, sum.Get(resource));
  }
  // The machine's CPU time says nothing about a tenant that was there for only part of the window.
  if (const auto used = node.machine.used.Get(Resource::kCpu); used && sum.Has(Resource::kCpu)) {
    node.usage.at_most.Set(Resource::kCpu, *used + newly_held_cpus);
  }
}

void SetCoreHolders(std::vector<Core>& cores, Entries entries, bool managed) {
  bool any_held = false;
  bool any_unplaced = false;
  for (const Ledger::Entry& entry : entries) {
    const Tenant& tenant = *entry.tenant;
    for (const int number : tenant.cores) {
      const auto core = std::lower_bound(cores.begin(), cores.end(), number,
                                         [](const Core& each, int wanted) { return each.number < wanted; });
      if (core == cores.end() || core->number != number) continue;
      AddHolder(core->holders, tenant);
      if (!tenant.Counted()) continue;
      core->allocated_ratio = std::min(1.0, core->allocated_ratio.value_or(0) + tenant.core_share);
    }
    if (!tenant.Counted()) continue;
    any_held = any_held || !tenant.cores.empty();
    // Where the kubelet sets cores aside, a pod without any is known to run on the shared ones.
    any_unplaced = any_unplaced || (tenant.cores.empty() && tenant.id.scheduler != kKubernetes);
  }
  if (any_unplaced || !(any_held || managed)) return;
  for (Core& core : cores) core.allocated_ratio = core.allocated_ratio.value_or(0);
}

}  // namespace

void AddAllocations(Node& node, Entries entries, bool managed) {
  SetNodeAllocated(node, entries, managed);
  SetCoreHolders(node.cores, entries, managed);
  while (!entries.empty()) {
    const TenantId& id = entries.front().tenant->id;
    const auto end = std::find_if(entries.begin(), entries.end(), [&](const Ledger::Entry& entry) {
      return entry.tenant->id.scheduler != id.scheduler || entry.tenant->id.allocation != id.allocation;
    });
    node.allocations.push_back(ToAllocation({entries.begin(), end}));
    entries = {end, entries.end()};
  }
}

void AddHolder(std::vector<Holder>& holders, const Tenant& tenant) {
  Holder holder{
      .job_id = tenant.job_id, .allocation = tenant.id.allocation, .scheduler = tenant.id.scheduler};
  if (std::find(holders.begin(), holders.end(), holder) == holders.end())
    holders.push_back(std::move(holder));
}

}  // namespace exporter::host
