#pragma once

#include <cstddef>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/snapshot.h"
#include "sources/slurm/jobs.h"

namespace exporter::slurm {

// Gathers the jobs of one reply, and works out what needs more than one record: each job's share of its
// nodes, and how much of an array may start. The snapshot is untouched until the whole reply is in.
class JobList {
 public:
  // `nodes` must outlive this, and stay as they are until MoveInto().
  JobList(const std::vector<Node>& nodes, const std::vector<double>& cpus_per_core);

  void Add(JobRecord record);
  void MoveInto(Snapshot& snapshot);

  // Slurm hides jobs without a word, so this is the only sign of it. A few nodes prove nothing, since
  // nodes and jobs are not read at one instant.
  bool MissesMostBusyNodes() const;

 private:
  struct Place {
    double cpus_per_core = 1;
    bool busy = false;
    bool has_listed_job = false;
    bool has_resumed_job = false;
    std::vector<Allocation> allocations;
  };
  struct WaitingArray {
    std::size_t job_index = 0;
    ArrayFacts facts;
  };

  Place* Find(std::string_view node);
  void CountCpusFromCores(JobRecord& record);
  void PlaceShares(JobRecord& record);
  void MultiplyArrays();

  std::unordered_map<std::string_view, std::size_t> node_indexes_;
  std::vector<Place> places_;  // For each node.
  std::vector<Job> jobs_;
  std::vector<WaitingArray> waiting_arrays_;
  std::unordered_map<double, double> started_tasks_;  // By array id.
};

}  // namespace exporter::slurm
