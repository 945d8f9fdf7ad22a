#include "sources/slurm/cluster.h"

#include "sources/slurm/job_list.h"
#include "sources/slurm/nodes.h"
#include "sources/slurm/partitions.h"
#include "sources/source.h"

namespace exporter::slurm {
namespace {

Error MissingJobsError(const Snapshot& snapshot) {
  if (snapshot.skipped.Get("job") > 0) {
    return {Reason::kParse, "most busy nodes have no readable job in Slurm's list"};
  }
  return {Reason::kAuth, "most busy nodes have no job in Slurm's list: PrivateData hides other users' jobs",
          "Make the exporter's user a Slurm operator, or take `jobs` out of PrivateData in slurm.conf."};
}

}  // namespace

void ClusterReader::ReadNodes(const FetchList& fetch) {
  *this = {};
  const auto add = [this](const Json& json) {
    NodeRecord record = ReadNode(json);
    snapshot_.nodes.push_back(std::move(record.node));
    cpus_per_core_.push_back(record.cpus_per_core);
  };
  snapshot_.version = fetch({"nodes", add, CountSkipped(snapshot_, "node")});
}

void ClusterReader::ReadJobs(const FetchList& fetch) {
  all_jobs_seen_ = ReadPart(snapshot_, "jobs", [&] {
    JobList jobs(snapshot_.nodes, cpus_per_core_);
    fetch({"jobs", [&](const Json& json) { jobs.Add(ReadJob(json)); }, CountSkipped(snapshot_, "job")});
    // The jobs that can be seen are still right, but their sums would pass for the cluster's.
    jobs.MoveInto(snapshot_);
    if (jobs.MissesMostBusyNodes()) throw MissingJobsError(snapshot_);
  });
  if (!all_jobs_seen_) return;
  snapshot_.totals.pending = SumPending(snapshot_.jobs);
  for (const Node& node : snapshot_.nodes) snapshot_.totals.pending.FillZeros(node.capacity);
}

void ClusterReader::ReadPartitions(const FetchList& fetch) {
  Partitions partitions;
  ReadPart(snapshot_, "queues", [&] {
    fetch({"partitions", [&](const Json& json) { partitions.Add(json); }, CountSkipped(snapshot_, "queue")});
  });
  partitions.AddNodes(snapshot_.nodes);
  if (all_jobs_seen_) partitions.AddJobs(snapshot_.jobs);
  snapshot_.queues = partitions.Take();
}

}  // namespace exporter::slurm
