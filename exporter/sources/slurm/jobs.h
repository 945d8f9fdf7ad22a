#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "io/json.h"
#include "model/snapshot.h"

namespace exporter::slurm {

enum class Phase : std::uint8_t {
  kRunning,
  kSuspended,  // Keeps its memory and generic resources, but no CPUs.
  kRunnable,   // Waits only for resources, or for its turn.
  kBlocked,    // Waits for something that free resources would not give it.
  kOver,       // Stays listed for some minutes, with everything that it held.
};

// A job's part of one node.
struct Share {
  std::string_view node;  // Lives as long as the JSON.
  // Up to API v0.0.40 there is no CPU count here, only `cores`.
  Resources allocated;
  double cores = 0;
};

// A job array's waiting tasks are one record, and each task that has started is a record of its own.
struct ArrayFacts {
  double id = 0;
  double tasks = 1;
  double most_at_once = 0;  // 0 for no limit.
};

struct JobRecord {
  Phase phase = Phase::kOver;
  Job job;  // Its `pending` is that of one task. Empty if the job is over.
  std::vector<Share> shares;
  ArrayFacts array;
  bool resumed = false;  // Running again after a suspension.
};

// One record of `/jobs`, in any API version. Throws Error(kParse).
JobRecord ReadJob(const Json& record);

}  // namespace exporter::slurm
