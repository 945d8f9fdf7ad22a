#pragma once

// The rules for turning readings into use, shared by all sources.

#include <optional>
#include <span>

#include "model/snapshot.h"

namespace exporter {

// The average rate between two samples of a running total. A missing sample, a falling total or a
// clock that did not advance gives no reading.
std::optional<double> Rate(std::optional<double> before, std::optional<double> after, double elapsed_seconds);

// How many of a node's virtual cores one busy hardware thread counts as. Never below 1, which would
// call a busy core idle.
double CoresPerThread(double cores, double threads);

// An allocation and the factor that turns measured threads into its CPU unit.
struct Holding {
  Allocation* allocation = nullptr;
  double cores_per_thread = 1;
};

// Sets what one job holds on one host (an allocation per worker there) against the workloads measured
// for it, replacing the scheduler's figures. Parts with no reading count as busy; a resource with no
// reading at all is left as it was.
void ApplyWorkloads(std::span<const Holding> holdings, std::span<const Workload* const> workloads);

}  // namespace exporter
