// All idle arithmetic. Every idle figure is a floor: what is allocated, less an upper bound on its use.

#include <algorithm>
#include <map>
#include <unordered_map>

#include "model/finish.h"
#include "model/text.h"

namespace exporter {
namespace {

// A 5-minute load average has caught up with a job once the job is this old.
constexpr double kLoadSettleSeconds = 15 * 60;

// Schedulers round amounts to three decimals at the finest, so anything less is float residue.
constexpr double kResidue = 1e-6;

bool Covers(double part, double whole) { return part >= whole - kResidue * std::max(1.0, whole / 1e6); }

std::optional<double> IdleOf(std::optional<double> allocated, std::optional<double> used_at_most) {
  if (!allocated || !used_at_most) return std::nullopt;
  return std::max(0.0, *allocated - std::max(0.0, *used_at_most));
}

// The allocations of one node or one job, added up.
class AllocationSum {
 public:
  void Add(const Allocation& allocation) {
    const Usage& usage = allocation.details->usage;
    allocated_.Add(allocation.allocated);
    used_.Add(usage.used);
    idle_.Add(usage.idle);
    basis_ = std::max(basis_, usage.basis);
    for (const Resource resource : kResources) {
      if (usage.used.Has(resource) && usage.at_most.Has(resource)) {
        measured_.Add(resource, allocation.allocated.Get(resource));
      }
      // An allocation with no GPU does not keep the others' GPU use from being whole.
      const bool can_use = allocation.allocated.OrZero(resource) > 0 || resource == Resource::kCpu ||
                           resource == Resource::kMemory;
      if (can_use && !usage.used.Has(resource)) unread_.Add(resource, 1);
    }
  }

  // Only when these allocations are all that is held, and each was measured.
  std::optional<double> Used(Resource resource, const Amounts& held) const {
    if (unread_.Has(resource) || !Covers(allocated_.OrZero(resource), held.OrZero(resource)))
      return std::nullopt;
    return used_.Get(resource);
  }

  // Workers are asked apart from the scheduler, so their allocations can add up to more than it reports.
  std::optional<double> Idle(Resource resource, const Amounts& held) const {
    if (!idle_.Has(resource) || !held.Has(resource)) return idle_.Get(resource);
    return std::min(idle_.OrZero(resource), std::max(0.0, held.OrZero(resource)));
  }

  const Amounts& allocated() const { return allocated_; }
  const Amounts& used() const { return used_; }
  const Amounts& measured() const { return measured_; }
  UsageBasis basis() const { return basis_; }

 private:
  Amounts allocated_;
  Amounts used_;
  Amounts idle_;
  Amounts measured_;
  Amounts unread_;
  UsageBasis basis_ = UsageBasis::kNone;
};

struct JobEntry {
  Job* job = nullptr;
  AllocationSum allocations;
};
using JobIndex = std::unordered_map<std::string_view, JobEntry>;

void DeriveAllocation(Allocation& allocation) {
  if (allocation.details->usage.at_most.Empty()) return;
  Usage& usage = allocation.details.Edit().usage;
  for (const Resource resource : kResources) {
    usage.idle.Set(resource, IdleOf(allocation.allocated.Get(resource), usage.at_most.Get(resource)));
  }
}

void DeriveAvailable(Node& node) {
  if (!node.available.Empty()) return;
  node.capacity.ForEach([&](std::string_view name, Unit unit, double capacity) {
    const std::optional<double> allocated = node.allocated.Get(name);
    if (!allocated) return;
    const double free =
        capacity - *allocated - node.offered.Get(name).value_or(0) - node.occupied.Get(name).value_or(0);
    node.available.Add(name, unit, std::abs(free) < kResidue ? 0 : free);
  });
}

void DeriveMachine(Machine& machine) {
  for (const Resource resource : kResources) {
    if (machine.utilization.Has(resource) || !machine.used.Has(resource)) continue;
    machine.utilization.Set(resource, machine.used.OrZero(resource) / machine.capacity.OrZero(resource));
  }
}

// A load average proves nothing, so it stands in only where nothing is measured and it has had time to
// settle.
void ApplyLoadAverage(Node& node, const AllocationSum& sum, double youngest_age_seconds) {
  constexpr Resource kCpu = Resource::kCpu;
  const bool measured = node.usage.at_most.Has(kCpu) || sum.Idle(kCpu, node.allocated);
  const bool all_listed = Covers(sum.allocated().OrZero(kCpu), node.allocated.OrZero(kCpu));
  if (!node.load_average || measured || !all_listed || youngest_age_seconds < kLoadSettleSeconds) return;
  node.usage.at_most.Set(kCpu, node.load_average);
  node.usage.basis = UsageBasis::kLoad;
}

void DeriveNode(Node& node, JobIndex& jobs, Snapshot& snapshot, Amounts& measured) {
  AllocationSum sum;
  double youngest_age_seconds = kLoadSettleSeconds;
  for (Allocation& allocation : node.allocations) {
    DeriveAllocation(allocation);
    if (!allocation.nested) sum.Add(allocation);
    std::optional<double> start;
    if (const auto found = jobs.find(allocation.job_id); found != jobs.end()) {
      found->second.allocations.Add(allocation);
      if (allocation.user.empty()) allocation.user = found->second.job->user;
      start = found->second.job->start_timestamp_seconds;
    }
    youngest_age_seconds = std::min(youngest_age_seconds, start ? snapshot.timestamp_seconds - *start : 0);
  }

  Usage& usage = node.usage;
  if (usage.basis == UsageBasis::kNone) usage.basis = sum.basis();
  ApplyLoadAverage(node, sum, youngest_age_seconds);
  for (const Resource resource : kResources) {
    const double allocated = node.allocated.OrZero(resource);
    const bool measured_whole = usage.used.Has(resource) && usage.at_most.Has(resource);
    measured.Add(resource, measured_whole ? allocated : std::min(allocated, sum.measured().OrZero(resource)));
    if (!usage.used.Has(resource)) usage.used.Set(resource, sum.Used(resource, node.allocated));
    snapshot.totals.used.Add(resource,
                             usage.used.Has(resource) ? usage.used.Get(resource) : sum.used().Get(resource));
    // An empty optional is less than any value.
    usage.idle.Set(resource, std::max(sum.Idle(resource, node.allocated),
                                      IdleOf(node.allocated.Get(resource), usage.at_most.Get(resource))));
  }
  DeriveAvailable(node);
  DeriveMachine(node.machine);
  for (Gpu& gpu : node.gpus) {
    if (gpu.memory_used_bytes && gpu.memory_capacity_bytes > 0)
      gpu.memory_utilization = *gpu.memory_used_bytes / *gpu.memory_capacity_bytes;
  }
}

void DeriveTotals(Snapshot& snapshot, const Amounts& measured) {
  Totals& totals = snapshot.totals;
  for (const Node& node : snapshot.nodes) {
    totals.capacity.Add(node.capacity);
    totals.allocated.Add(node.allocated);
    totals.offered.Add(node.offered);
    totals.idle.Add(node.usage.idle);
    // One node's overcommitment takes no room from another.
    node.available.ForEach([&](std::string_view name, Unit unit, double value) {
      totals.available.Add(name, unit, std::max(0.0, value));
    });
  }
  if (totals.allocated.Empty()) {
    Node whole{.capacity = totals.capacity};
    for (const Job& job : snapshot.jobs) {
      whole.allocated.Add(job.allocated);
      whole.offered.Add(job.offered);
    }
    DeriveAvailable(whole);
    totals.allocated = whole.allocated;
    totals.offered = whole.offered;
    totals.available = whole.available;
  }
  // A cluster whose last worker has gone is known to be empty, unless records were lost on the way.
  if (totals.capacity.Empty() && totals.allocated.Empty() && snapshot.skipped.entries().empty()) {
    totals.capacity = totals.allocated = totals.available = ZeroCpuAndMemory();
  }
  for (const Resource resource : kResources) {
    const double allocated = totals.allocated.OrZero(resource);
    if (allocated > 0)
      totals.measured_ratio.Set(resource, std::min(1.0, measured.OrZero(resource) / allocated));
  }
}

void DeriveJob(Job& job, const AllocationSum& sum, const Amounts& cluster_capacity) {
  job.usage.basis = sum.basis();
  for (const Resource resource : kResources) {
    // Without knowing what it holds, these allocations cannot be known to be all of it.
    if (!job.allocated.Empty()) job.usage.used.Set(resource, sum.Used(resource, job.allocated));
    job.usage.idle.Set(resource, sum.Idle(resource, job.allocated));
    if (!job.allocated.Has(resource) || !cluster_capacity.Has(resource)) continue;
    const double capacity = cluster_capacity.OrZero(resource);
    const double share = capacity > 0 ? job.allocated.OrZero(resource) / capacity : 0;
    job.dominant_share = std::max(job.dominant_share.value_or(0), share);
  }
}

void DeriveUsers(Snapshot& snapshot) {
  std::unordered_map<std::string_view, std::size_t> positions;
  for (const Job& job : snapshot.jobs) {
    if (job.user.empty()) continue;
    const auto [found, added] = positions.try_emplace(job.user, snapshot.users.size());
    if (added) snapshot.users.push_back({.name = job.user});
    snapshot.users[found->second].allocated.Add(job.allocated);
    snapshot.users[found->second].idle.Add(job.usage.idle);
  }
}

void CountQueueJobs(Snapshot& snapshot) {
  using Key = std::pair<std::string_view, std::string_view>;
  std::map<Key, Queue*> queues;
  for (Queue& queue : snapshot.queues) queues.emplace(Key(queue.path, queue.partition), &queue);
  if (queues.empty()) return;
  std::vector<const Queue*> counted;
  for (const Job& job : snapshot.jobs) {
    counted.clear();
    for (const std::string_view path : Split(job.queue, ',')) {
      auto found = queues.find({path, job.partition});
      while (found != queues.end() && std::ranges::find(counted, found->second) == counted.end()) {
        counted.push_back(found->second);
        found->second->jobs.Add(job.state);
        found = queues.find({found->second->parent, job.partition});
      }
    }
  }
}

}  // namespace

void Derive(Snapshot& snapshot) {
  JobIndex jobs;
  jobs.reserve(snapshot.jobs.size());
  for (Job& job : snapshot.jobs) jobs[job.id].job = &job;
  Amounts measured;
  for (Node& node : snapshot.nodes) DeriveNode(node, jobs, snapshot, measured);
  if (!snapshot.jobs_only) DeriveTotals(snapshot, measured);
  for (auto& [id, entry] : jobs) DeriveJob(*entry.job, entry.allocations, snapshot.totals.capacity);
  DeriveUsers(snapshot);
  CountQueueJobs(snapshot);
}

}  // namespace exporter
