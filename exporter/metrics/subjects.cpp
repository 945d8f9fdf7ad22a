#include "metrics/subjects.h"

#include <string>

namespace exporter {
namespace {

// Large enough to compress well. Labels for a whole cluster at once would add a fifth to the peak memory.
constexpr std::size_t kBatchSubjects = 2048;

class Batcher {
 public:
  explicit Batcher(const std::function<void(const Subjects&)>& write) : write_(write) {}

  // Labels are built here, where their memory is reused, and Add() copies them at their exact size.
  Labels& Start() { return labels_.Clear(); }

  template <typename Item>
  void Add(std::vector<Subject<Item>> Subjects::*list, const Item& item, const Labels& labels) {
    (batch_.*list).push_back({&item, labels});
    if ((batch_.*list).size() < kBatchSubjects) return;
    Subjects full;
    (full.*list).swap(batch_.*list);
    write_(full);
  }

  void Finish() const { write_(batch_); }

 private:
  const std::function<void(const Subjects&)>& write_;
  Subjects batch_;
  Labels labels_;
};

void AddNode(const Node& node, Batcher& batcher) {
  Labels of_node("node", node.name);
  batcher.Add(&Subjects::machines, node.machine, of_node);
  batcher.Add(&Subjects::nodes, node, of_node.Add("worker", node.worker));
  for (const Core& core : node.cores) {
    batcher.Add(&Subjects::cores, core,
                batcher.Start().Add(of_node).Add("core", std::to_string(core.number)));
  }
  for (const Gpu& gpu : node.gpus) {
    batcher.Add(&Subjects::gpus, gpu, batcher.Start().Add(of_node).Add("gpu", std::to_string(gpu.number)));
  }
  for (const Allocation& each : node.allocations) {
    if (each.omitted) continue;
    Labels& labels = batcher.Start().Add(of_node).Add("allocation", each.id).Add("job_id", each.job_id);
    batcher.Add(&Subjects::allocations, each, labels.Add("scheduler", each.scheduler));
  }
}

void AddJob(const Job& job, Batcher& batcher) {
  const Labels of_job("job_id", job.id);
  if (!job.omitted) {
    batcher.Add(&Subjects::jobs, job,
                batcher.Start().Add(of_job).Add("user", job.user).Add("queue", job.queue));
  }
  for (const Task& task : job.tasks) {
    if (!task.omitted) batcher.Add(&Subjects::tasks, task, batcher.Start().Add(of_job).Add("task", task.id));
  }
}

}  // namespace

void ForEachBatch(const Snapshot& snapshot, const std::function<void(const Subjects&)>& write) {
  Batcher batcher(write);
  batcher.Add(&Subjects::snapshots, snapshot, {});
  for (const Node& node : snapshot.nodes) AddNode(node, batcher);
  if (!snapshot.single_host) {
    batcher.Add(&Subjects::totals, snapshot.totals, {});
    for (const Queue& queue : snapshot.queues) {
      Labels& labels = batcher.Start().Add("queue", queue.path).Add("partition", queue.partition);
      batcher.Add(&Subjects::queues, queue, labels.Add("leaf", queue.leaf ? "true" : "false"));
    }
    for (const User& user : snapshot.users) batcher.Add(&Subjects::users, user, {"user", user.name});
    for (const Job& job : snapshot.jobs) AddJob(job, batcher);
  }
  batcher.Finish();
}

}  // namespace exporter
