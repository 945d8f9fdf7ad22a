#include "sources/hyperqueue/nodes.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "model/text.h"
#include "sources/hyperqueue/bounds.h"
#include "sources/hyperqueue/placement.h"
#include "sources/hyperqueue/resource_names.h"

namespace exporter::hyperqueue {
namespace {

// By the name of the pool.
using Placements = std::map<std::string_view, Placement>;

std::optional<double> KnownLoad(double load) { return std::isnan(load) ? std::nullopt : std::optional(load); }

Node DescribeWorker(const Worker& worker) {
  Node node{.name = worker.hostname,
            .worker = std::to_string(worker.id),
            .state = std::string(worker.end ? worker.end->reason : "running"),
            .parent_job_id = worker.batch_job,
            .labels = {worker.group},
            .healthy = !worker.end};
  if (worker.end) return node;
  node.start_timestamp_seconds = worker.started_seconds;
  for (const Pool& pool : worker.pools) AddAmount(node.capacity, pool.name, pool.size);
  return node;
}

// Each GPU's place in PCI order. NVIDIA's tool writes the domain with eight digits, and AMD's with four.
std::vector<std::size_t> GpuNumbers(const std::vector<GpuLoad>& gpus) {
  constexpr std::size_t kAddressBytes = std::string_view("0000:00:00.0").size();
  std::vector<std::pair<std::string, std::size_t>> ordered;
  for (const GpuLoad& gpu : gpus) {
    const std::size_t padding = std::max(gpu.address.size(), kAddressBytes) - kAddressBytes;
    ordered.emplace_back(Lower(gpu.address.substr(padding)), ordered.size());
  }
  std::sort(ordered.begin(), ordered.end());
  std::vector<std::size_t> numbers(gpus.size());
  for (std::size_t number = 0; number < ordered.size(); ++number) numbers[ordered[number].second] = number;
  return numbers;
}

void AddHardware(Node& node, const Overview& overview) {
  node.last_report_timestamp_seconds = overview.seconds;
  node.machine.capacity.Set(Resource::kMemory, overview.memory_bytes);
  node.machine.used.Set(Resource::kMemory, overview.memory_used_bytes);
  if (!overview.cpus.empty()) {
    const auto threads = static_cast<double>(overview.cpus.size());
    node.machine.capacity.Set(Resource::kCpu, threads);
    node.machine.used.Set(Resource::kCpu,
                          KnownLoad(std::accumulate(overview.cpus.begin(), overview.cpus.end(), 0.0)));
    node.virtual_cores = node.capacity.OrZero(Resource::kCpu) > threads;
  }
  node.cores.reserve(overview.cpus.size());
  for (const double load : overview.cpus) {
    node.cores.push_back({.number = static_cast<int>(node.cores.size()), .utilization = KnownLoad(load)});
  }
  auto gpu = overview.gpus.begin();
  for (const std::size_t number : GpuNumbers(overview.gpus)) {
    node.gpus.push_back({.number = static_cast<int>(number),
                         .vendor = std::string(gpu->vendor),
                         .utilization = KnownLoad(gpu->busy),
                         .memory_utilization = KnownLoad(gpu->memory)});
    ++gpu;
  }
}

// Where in the node's cores or GPUs the labels 0, 1, 2... of a pool lead. Each vendor counts on its own.
std::vector<std::size_t> DevicesOf(const Pool& pool, const Node& node) {
  std::vector<std::size_t> devices(StandardResource(pool.name) == Resource::kCpu ? node.cores.size() : 0);
  std::iota(devices.begin(), devices.end(), 0);
  for (std::size_t gpu = 0; gpu < node.gpus.size(); ++gpu) {
    if (pool.name == "gpus/" + node.gpus[gpu].vendor) devices.push_back(gpu);
  }
  return devices;
}

template <typename Visit>
void VisitDevice(Node& node, std::string_view resource_name, std::size_t device, Visit visit) {
  StandardResource(resource_name) == Resource::kCpu ? visit(node.cores[device]) : visit(node.gpus[device]);
}

// Also marks the worker's own devices as free, which sets them apart from the rest of the machine's.
Placements PlacePools(Node& node, const Worker& worker) {
  Placements placements;
  for (const Pool& pool : worker.pools) {
    placements[pool.name] = Placement(pool, DevicesOf(pool, node));
    for (const std::size_t device : placements[pool.name].devices()) {
      VisitDevice(node, pool.name, device, [](auto& own) { own.allocated_ratio = 0; });
    }
  }
  return placements;
}

std::vector<Claim> ClaimsInOverview(const Overview& overview, const Placements& placements,
                                    const Pinning& jobs) {
  std::vector<Claim> claims;
  claims.reserve(overview.holds.size());
  for (const Hold& hold : overview.holds) {
    const auto pool = placements.find(overview.resources[hold.resource]);
    if (pool == placements.end() || !jobs.contains(hold.task.job)) continue;
    claims.push_back({hold.task, pool->first, hold.amount, hold.steady, pool->second.DeviceAt(hold.index)});
  }
  return claims;
}

// A multi-node task holds its workers whole, though overviews show one CPU on the first and nothing else.
std::vector<Claim> ClaimWholeWorker(const Worker& worker, const Reading* reading,
                                    const Placements& placements) {
  const Worker::MultiNodeTask& task = *worker.multi_node;
  const bool steady = reading != nullptr && reading->opened_seconds >= task.started_seconds;
  std::vector<Claim> claims;
  for (const Pool& pool : worker.pools) {
    const std::vector<std::size_t>& devices = placements.at(pool.name).devices();
    if (devices.empty()) claims.push_back({task.id, pool.name, pool.size, steady});
    for (const std::size_t device : devices) claims.push_back({task.id, pool.name, 1, steady, device});
  }
  return claims;
}

// `claims` are one job's, in order of task.
Allocation ToAllocation(std::span<const Claim> claims) {
  const std::string job = std::to_string(claims.front().task.job);
  Allocation allocation{.id = job, .job_id = job};
  std::vector<AllocationPart>& parts = allocation.details.Edit().parts;
  std::optional<TaskId> last;
  for (const Claim& claim : claims) {
    if (std::exchange(last, claim.task) != claim.task) parts.push_back({std::to_string(claim.task.task)});
    Resources amount;
    AddAmount(amount, claim.name, claim.amount);
    parts.back().allocated.Add(amount);
    allocation.allocated.Add(amount);
  }
  allocation.tasks.Add("running", static_cast<double>(parts.size()));
  return allocation;
}

void MarkHeld(Node& node, const Claim& claim, const Holder& holder) {
  VisitDevice(node, claim.name, *claim.device, [&](auto& held) {
    held.allocated_ratio = std::min(1.0, held.allocated_ratio.value_or(0) + claim.amount);
    if (held.holders.empty() || held.holders.back() != holder) held.holders.push_back(holder);
  });
}

void AddAllocation(Node& node, std::span<const Claim> claims, bool pinned) {
  Allocation allocation = ToAllocation(claims);
  const Holder holder{.job_id = allocation.job_id, .allocation = allocation.id};
  for (const Claim& claim : claims) {
    if (claim.device) MarkHeld(node, claim, holder);
  }
  Usage& usage = allocation.details.Edit().usage;
  if (pinned) BoundByDevices(usage, claims, node, Resource::kCpu);
  if (!usage.at_most.Has(Resource::kCpu)) BoundByMachine(usage, claims, node);
  BoundByDevices(usage, claims, node, Resource::kGpu);
  node.allocated.Add(allocation.allocated);
  node.allocations.push_back(std::move(allocation));
}

// Many unpinned jobs on a quiet machine each have a loose bound, but together a tight one.
void BoundNode(Node& node, std::span<const Claim> claims) {
  constexpr Resource kCpu = Resource::kCpu;
  BoundByMachine(node.usage, claims, node);
  if (!node.machine.used.Has(kCpu)) return;
  node.usage.basis = UsageBasis::kCores;
  if (claims.empty()) node.usage.Measure(kCpu, 0);
  if (!node.usage.used.Has(kCpu)) return;
  double used = 0;
  for (const Allocation& allocation : node.allocations) used += allocation.details->usage.used.OrZero(kCpu);
  node.usage.used.Set(kCpu, std::min(used, node.usage.used.OrZero(kCpu)));
}

}  // namespace

Node ToNode(const Worker& worker, const Reading* reading, const Pinning& jobs) {
  Node node = DescribeWorker(worker);
  const bool whole = worker.multi_node && jobs.contains(worker.multi_node->id.job);
  if (worker.end || (reading == nullptr && !whole)) return node;

  if (reading != nullptr) AddHardware(node, reading->overview);
  const Placements placements = PlacePools(node, worker);
  const std::vector<Claim> claims = whole ? ClaimWholeWorker(worker, reading, placements)
                                          : ClaimsInOverview(reading->overview, placements, jobs);
  for (auto first = claims.begin(); first != claims.end();) {
    const std::uint32_t job = first->task.job;
    const auto last =
        std::find_if(first, claims.end(), [&](const Claim& claim) { return claim.task.job != job; });
    AddAllocation(node, {first, last}, !whole && jobs.at(job));
    // A multi-node task starts its ranks through ssh or srun, often even on its first node.
    node.allocations.back().escapes_host = whole;
    first = last;
  }
  node.allocated.FillZeros(node.capacity);
  BoundNode(node, claims);
  return node;
}

}  // namespace exporter::hyperqueue
