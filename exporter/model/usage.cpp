#include "model/usage.h"

#include <algorithm>
#include <unordered_set>

namespace exporter {
namespace {

std::optional<double> ReadingOf(const Workload& workload, Resource resource) {
  if (resource == Resource::kCpu) return workload.cpu;
  if (resource == Resource::kMemory) return workload.memory_bytes;
  return workload.gpus > 0 ? workload.gpu : std::nullopt;
}

// How much of what is held the readings speak for.
double Covered(std::span<const Holding> holdings, std::span<const Workload* const> workloads,
               Resource resource) {
  double gpus = 0;
  std::unordered_set<std::string_view> read;
  bool all_read = true;
  for (const Workload* workload : workloads) {
    if (ReadingOf(*workload, resource)) {
      read.insert(workload->part);
      gpus += workload->gpus;
    } else {
      all_read = false;
    }
  }
  if (resource == Resource::kGpu) return gpus;
  double covered = 0;
  for (const Holding& holding : holdings) {
    const Allocation& allocation = *holding.allocation;
    if (allocation.details->parts.empty() && all_read) covered += allocation.allocated.OrZero(resource);
    for (const AllocationPart& part : allocation.details->parts) {
      if (read.contains(part.id)) covered += part.allocated.OrZero(resource);
    }
  }
  return covered;
}

void ApplyResource(std::span<const Holding> holdings, std::span<const Workload* const> workloads,
                   Resource resource) {
  double measured = 0;
  bool whole = true;
  UsageBasis basis = UsageBasis::kNone;
  for (const Workload* workload : workloads) {
    const std::optional<double> reading = ReadingOf(*workload, resource);
    if (reading) {
      measured += *reading;
      basis = std::max({basis, workload->basis, UsageBasis::kCgroup});
    }
    whole &= reading || resource == Resource::kGpu;
  }
  if (basis == UsageBasis::kNone) return;

  double held = 0;
  double factor = 1;
  for (const Holding& holding : holdings) {
    held += holding.allocation->allocated.OrZero(resource);
    if (resource == Resource::kCpu) factor = std::max(factor, holding.cores_per_thread);
  }
  const double covered = Covered(holdings, workloads, resource);
  if (held > 0 && covered == 0) return;
  const double unmeasured = std::max(0.0, held - covered);
  whole &= unmeasured <= held * 1e-9;

  for (const Holding& holding : holdings) {
    Usage& usage = holding.allocation->details.Edit().usage;
    const double share = held > 0 ? holding.allocation->allocated.OrZero(resource) / held
                                  : 1.0 / static_cast<double>(holdings.size());
    usage.used.Set(resource, whole ? std::optional(measured * factor * share) : std::nullopt);
    usage.at_most.Set(resource, (measured * factor + unmeasured) * share);
    if (resource == Resource::kCpu || usage.basis == UsageBasis::kNone) usage.basis = basis;
  }
}

}  // namespace

std::optional<double> Rate(std::optional<double> before, std::optional<double> after,
                           double elapsed_seconds) {
  if (!before || !after || *after < *before || !(elapsed_seconds > 0)) return std::nullopt;
  return (*after - *before) / elapsed_seconds;
}

double CoresPerThread(double cores, double threads) { return std::max(1.0, cores / threads); }

void ApplyWorkloads(std::span<const Holding> holdings, std::span<const Workload* const> workloads) {
  for (const Resource resource : {Resource::kCpu, Resource::kMemory, Resource::kGpu}) {
    ApplyResource(holdings, workloads, resource);
  }
}

}  // namespace exporter
