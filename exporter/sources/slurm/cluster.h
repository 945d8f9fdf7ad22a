#pragma once

// Joins Slurm's three lists into a snapshot. It knows nothing of how they are fetched.

#include <functional>
#include <string>
#include <vector>

#include "io/json_stream.h"
#include "model/snapshot.h"

namespace exporter::slurm {

// Passes the records of the list that `list.path` names, and returns Slurm's release. Throws Error.
using FetchList = std::function<std::string(const JsonList& list)>;

// Call these in order. Only ReadNodes() throws; the others are side requests.
class ClusterReader {
 public:
  // Starts afresh, so it can be tried on one address after another.
  void ReadNodes(const FetchList& fetch);
  void ReadJobs(const FetchList& fetch);
  void ReadPartitions(const FetchList& fetch);
  Snapshot Take() { return std::move(snapshot_); }

 private:
  Snapshot snapshot_;
  std::vector<double> cpus_per_core_;  // For each node.
  bool all_jobs_seen_ = false;
};

}  // namespace exporter::slurm
