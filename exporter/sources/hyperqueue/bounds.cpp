#include "sources/hyperqueue/bounds.h"

#include <algorithm>
#include <set>

#include "model/usage.h"
#include "sources/hyperqueue/resource_names.h"

namespace exporter::hyperqueue {
namespace {

// The claims on one resource, split by whether a load speaks for them.
struct Tally {
  double measured = 0;
  double unmeasured = 0;

  void Bound(Usage& usage, Resource resource, double load) const {
    if (measured == 0) return;
    usage.at_most.Set(resource, std::min(measured, load) + unmeasured);
    if (unmeasured == 0) usage.used.Set(resource, usage.at_most.Get(resource));
    usage.basis = UsageBasis::kCores;
  }
};

std::optional<double> LoadOfDevice(const Claim& claim, const Node& node, Resource resource) {
  if (!claim.device) return std::nullopt;
  return resource == Resource::kCpu ? node.cores[*claim.device].utilization
                                    : node.gpus[*claim.device].utilization;
}

}  // namespace

void BoundByMachine(Usage& usage, std::span<const Claim> claims, const Node& node) {
  constexpr Resource kCpu = Resource::kCpu;
  const std::optional<double> busy_threads = node.machine.used.Get(kCpu);
  if (!busy_threads) return;
  Tally tally;
  for (const Claim& claim : claims) {
    if (StandardResource(claim.name) == kCpu)
      (claim.steady ? tally.measured : tally.unmeasured) += claim.amount;
  }
  // A worker may be told that it has more CPUs than its machine; when that is full, none of them is idle.
  const double scale = CoresPerThread(node.capacity.OrZero(kCpu), node.machine.capacity.OrZero(kCpu));
  tally.Bound(usage, kCpu, *busy_threads * scale);
}

void BoundByDevices(Usage& usage, std::span<const Claim> claims, const Node& node, Resource resource) {
  Tally tally;
  double load = 0;
  std::set<std::size_t> counted;
  for (const Claim& claim : claims) {
    if (StandardResource(claim.name) != resource) continue;
    const std::optional<double> device_load =
        claim.steady ? LoadOfDevice(claim, node, resource) : std::nullopt;
    (device_load ? tally.measured : tally.unmeasured) += claim.amount;
    // Nothing keeps a task to its fraction of a device, so the whole load counts.
    if (device_load && counted.insert(*claim.device).second) load += *device_load;
  }
  tally.Bound(usage, resource, load);
}

}  // namespace exporter::hyperqueue
