#include "sources/yarn/applications.h"

#include "sources/hadoop/resource_manager.h"
#include "sources/yarn/resources.h"

namespace exporter::yarn {

std::optional<Job> ReadJob(const Json& app) {
  Job job = hadoop::ReadApplication(app);
  if (job.state == "finished" || job.state == "failed" || job.state == "killed") return std::nullopt;
  // Only the Capacity scheduler sends these. They alone have GPUs, and no ACL hides them.
  for (const Json& partition : app["resourceInfo"]["resourceUsagesByPartition"].Items()) {
    job.allocated.Add(ReadResources(partition["used"]));
    job.pending.Add(ReadResources(partition["pending"]));
  }
  const bool hidden = !job.start_timestamp_seconds;
  if (hidden) return job;
  // -1 before the application has an attempt.
  if (job.allocated.Empty() && app["allocatedMB"].OptionalNumber().value_or(-1) >= 0) {
    job.allocated = ReadVcoresAndMebibytes(app["allocatedVCores"], app["allocatedMB"]);
  }
  if (const double running = app["runningContainers"].OptionalNumber().value_or(-1); running >= 0) {
    job.task_states.Add("running", running);
  }
  // Angel reports a constant 50.
  if (const auto percent = app["progress"].OptionalNumber(); percent && job.kind != "ANGEL")
    job.progress = *percent / 100;
  return job;
}

}  // namespace exporter::yarn
