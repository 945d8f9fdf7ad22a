#pragma once

// The `/usage` document: what a host exporter measured, for the exporter beside the scheduler.

#include <optional>
#include <string>
#include <vector>

#include "io/json.h"
#include "model/snapshot.h"

namespace exporter {

inline constexpr int kFeedVersion = 1;

// `run` changes whenever the host source is made anew, which may restart the totals that it keeps itself.
std::string WriteFeed(const Snapshot& host, double run, double age_seconds);

struct Feed {
  double run = 0;
  double sampled_at_seconds = 0;
  std::optional<double> threads;
  std::vector<Workload> workloads;  // By allocation.
};

// Keeps one scheduler's workloads. Their rates are averages since `previous`, or with none, the host's own
// last window. Throws Error for a feed that is stale or of an unknown version.
Feed ReadFeed(const Json& document, std::string_view scheduler, const Feed* previous);

}  // namespace exporter
