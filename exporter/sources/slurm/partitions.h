#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/json.h"
#include "model/snapshot.h"

namespace exporter::slurm {

// Slurm's partitions as queues. They overlap: a node, or a waiting job, counts in each one that it is in.
class Partitions {
 public:
  // One record of `/partitions`, which gives only the state. Throws Error(kParse).
  void Add(const Json& record);
  void AddNodes(const std::vector<Node>& nodes);
  // After AddNodes().
  void AddJobs(const std::vector<Job>& jobs);
  std::vector<Queue> Take();

 private:
  Queue& Named(std::string_view name);

  std::map<std::string, Queue, std::less<>> queues_;
};

}  // namespace exporter::slurm
