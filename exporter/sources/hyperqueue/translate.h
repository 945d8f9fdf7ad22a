#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "model/snapshot.h"
#include "sources/hyperqueue/messages.h"
#include "sources/hyperqueue/window.h"

namespace exporter::hyperqueue {

// What one poll learnt from the server.
struct State {
  double now_seconds = 0;
  std::vector<Worker> workers;  // In order of id.
  Readings readings;
  std::vector<JobInfo> jobs;                   // The active ones.
  std::map<std::uint32_t, JobDetail> details;  // By job id, where known.
};

Snapshot ToSnapshot(const State& state);

}  // namespace exporter::hyperqueue
