#include "sources/slurm/partitions.h"

#include "model/text.h"
#include "sources/slurm/fields.h"

namespace exporter::slurm {

void Partitions::Add(const Json& record) {
  const std::vector<std::string> state = Words(Either(record["partition"]["state"], record["state"]));
  Named(record["name"].String()).state = state.empty() ? "" : state.front();
}

void Partitions::AddNodes(const std::vector<Node>& nodes) {
  for (const Node& node : nodes) {
    for (const std::string& name : node.labels) Named(name).limit.Add(node.capacity);
  }
}

void Partitions::AddJobs(const std::vector<Job>& jobs) {
  for (const Job& job : jobs) {
    for (const std::string_view name : Split(job.queue, ',')) {
      Queue& queue = Named(name);
      queue.allocated.Add(job.allocated);
      queue.pending.Add(job.pending);
    }
  }
  for (auto& [name, queue] : queues_) {
    for (Resources* sum : {&queue.allocated, &queue.pending}) {
      sum->FillZeros(ZeroCpuAndMemory());
      sum->FillZeros(queue.limit);
    }
  }
}

std::vector<Queue> Partitions::Take() {
  std::vector<Queue> queues;
  queues.reserve(queues_.size());
  for (auto& [name, queue] : queues_) queues.push_back(std::move(queue));
  return queues;
}

Queue& Partitions::Named(std::string_view name) {
  auto found = queues_.find(name);
  if (found == queues_.end()) found = queues_.emplace(name, Queue{.path = std::string(name)}).first;
  return found->second;
}

}  // namespace exporter::slurm
