#include "metrics/subjects.h"

#include <string>

namespace exporter {
namespace {

// Labels are built in `labels`, whose memory is reused, and copied at their exact size.
void AddNode(const Node& node, Labels& labels, Subjects& subjects) {
  subjects.machines.push_back({&node.machine, labels.Clear().Add("node", node.name)});
  subjects.nodes.push_back({&node, labels.Add("worker", node.worker)});
  const auto on_node = [&]() -> Labels& { return labels.Clear().Add(subjects.nodes.back().labels); };
  for (const Core& core : node.cores)
    subjects.cores.push_back({&core, on_node().Add("core", std::to_string(core.number))});
  for (const Gpu& gpu : node.gpus)
    subjects.gpus.push_back({&gpu, on_node().Add("gpu", std::to_string(gpu.number))});
  for (const Allocation& each : node.allocations) {
    if (each.omitted) continue;
    on_node().Add("allocation", each.id).Add("job_id", each.job_id).Add("scheduler", each.scheduler);
    subjects.allocations.push_back({&each, labels});
  }
}

void AddJob(const Job& job, Labels& labels, Subjects& subjects) {
  if (!job.omitted) {
    subjects.jobs.push_back(
        {&job, labels.Clear().Add("job_id", job.id).Add("user", job.user).Add("queue", job.queue)});
  }
  for (const Task& task : job.tasks) {
    if (!task.omitted)
      subjects.tasks.push_back({&task, labels.Clear().Add("job_id", job.id).Add("task", task.id)});
  }
}

}  // namespace

Subjects Subjects::OfHealth(const SourceStatus& status) { return {.health = {{&status, {}}}}; }

Subjects Subjects::OfSnapshot(const Snapshot& snapshot) {
  Subjects subjects{.snapshots = {{&snapshot, {}}}};
  Labels labels;
  for (const Node& node : snapshot.nodes) AddNode(node, labels, subjects);
  if (snapshot.single_host) return subjects;
  subjects.totals = {{&snapshot.totals, {}}};
  for (const Queue& queue : snapshot.queues) {
    labels.Clear()
        .Add("queue", queue.path)
        .Add("partition", queue.partition)
        .Add("leaf", queue.leaf ? "true" : "false");
    subjects.queues.push_back({&queue, labels});
  }
  for (const User& user : snapshot.users) subjects.users.push_back({&user, {"user", user.name}});
  for (const Job& job : snapshot.jobs) AddJob(job, labels, subjects);
  return subjects;
}

}  // namespace exporter
