#include "metrics/catalogue.h"

#include "model/text.h"

namespace exporter {
namespace {

// A family is written from one list of subjects, in one of these ways.

// By a function of each subject.
template <auto List, auto Write>
void Each(const Subjects& subjects, SeriesWriter& out) {
  for (const auto& subject : subjects.*List) Write(*subject.item, subject.labels, out);
}

// From one field, which may lie inside others.
template <auto List, auto... Members>
void Field(const Subjects& subjects, SeriesWriter& out) {
  for (const auto& subject : subjects.*List) out.Add(subject.labels, (*subject.item.*....*Members));
}

// From a field of an allocation's details.
template <auto... Members>
void Detail(const Subjects& subjects, SeriesWriter& out) {
  for (const auto& subject : subjects.allocations)
    out.Add(subject.labels, (*subject.item->details.*....*Members));
}

// From counts, whose names go into one more label.
template <auto List, auto Member, const std::string_view& Label>
void Counted(const Subjects& subjects, SeriesWriter& out) {
  for (const auto& subject : subjects.*List) out.AddCounts(subject.labels, Label, subject.item->*Member);
}

constexpr std::string_view kClassLabel = "class";
constexpr std::string_view kReasonLabel = "reason";
constexpr std::string_view kRecordLabel = "record";
constexpr std::string_view kStateLabel = "state";
constexpr std::string_view kTagLabel = "tag";

void WriteUp(const SourceStatus& status, const Labels& labels, SeriesWriter& out) {
  out.Add(labels, status.Up() ? 1 : 0);
}

void WriteSourceInfo(const Snapshot& snapshot, const Labels& labels, SeriesWriter& out) {
  out.Add(out.Extend(labels).Add("version", snapshot.version), 1);
}

void WriteParts(const Snapshot& snapshot, const Labels& labels, SeriesWriter& out) {
  for (const Part& part : snapshot.parts)
    out.Add(out.Extend(labels).Add("part", part.name), part.problem ? 0 : 1);
}

void WriteMeasuredRatio(const Totals& totals, const Labels& labels, SeriesWriter& out) {
  out.AddRatios(labels, totals.measured_ratio);
}

void WriteNodeInfo(const Node& node, const Labels& labels, SeriesWriter& out) {
  std::string joined;
  for (const std::string& label : node.labels) joined.append(joined.empty() ? "" : ",").append(label);
  CleanText(joined);
  Labels& info =
      out.Extend(labels).Add("state", node.state).Add("rack", node.rack).Add("version", node.version);
  info.Add("url", node.url).Add("labels", joined).Add("reason", node.reason);
  out.Add(info.Add("usage_basis", NameOf(node.usage.basis)).Add("parent_job_id", node.parent_job_id), 1);
}

void WriteNodeLabels(const Node& node, const Labels& labels, SeriesWriter& out) {
  for (const auto* names : {&node.labels, &node.attributes}) {
    for (const std::string& name : *names) out.Add(out.Extend(labels).Add("label", name), 1);
  }
}

void WriteMachineUtilization(const Machine& machine, const Labels& labels, SeriesWriter& out) {
  out.AddRatios(labels, machine.utilization);
}

void WriteReserved(const Node& node, const Labels& labels, SeriesWriter& out) {
  for (const NamedResources& each : node.reserved)
    out.Add(out.Extend(labels).Add("queue", each.name), each.resources);
}

void WriteOffers(const Node& node, const Labels& labels, SeriesWriter& out) {
  for (const NamedResources& each : node.offers)
    out.Add(out.Extend(labels).Add("job_id", each.name), each.resources);
}

template <typename Device>
void WriteHolders(const Device& device, const Labels& labels, SeriesWriter& out) {
  for (const Holder& holder : device.holders) {
    Labels& info = out.Extend(labels).Add("job_id", holder.job_id).Add("allocation", holder.allocation);
    out.Add(info.Add("scheduler", holder.scheduler), 1);
  }
}

void WriteGpuInfo(const Gpu& gpu, const Labels& labels, SeriesWriter& out) {
  out.Add(out.Extend(labels).Add("uuid", gpu.uuid).Add("vendor", gpu.vendor).Add("model", gpu.model), 1);
}

void WriteQueueInfo(const Queue& queue, const Labels& labels, SeriesWriter& out) {
  out.Add(out.Extend(labels).Add("parent", queue.parent).Add("state", queue.state), 1);
}

void WriteJobInfo(const Job& job, const Labels& labels, SeriesWriter& out) {
  Labels& info = out.Extend(labels).Add("name", job.name).Add("state", job.state).Add("kind", job.kind);
  info.Add("account", job.account).Add("namespace", job.name_space).Add("url", job.url);
  out.Add(info.Add("usage_basis", NameOf(job.usage.basis)), 1);
}

void WriteAllocationInfo(const Allocation& allocation, const Labels& labels, SeriesWriter& out) {
  Labels& info = out.Extend(labels).Add("user", allocation.user).Add("name", allocation.name);
  out.Add(info.Add("namespace", allocation.name_space).Add("kind", allocation.kind), 1);
}

void WriteTaskInfo(const Task& task, const Labels& labels, SeriesWriter& out) {
  Labels& info = out.Extend(labels).Add("node", task.node).Add("worker", task.worker);
  info.Add("allocation", task.allocation).Add("name", task.name).Add("state", task.state);
  out.Add(info.Add("attempt", task.progress->attempt).Add("log_url", task.progress->log_url), 1);
}

void WriteIteration(const Task& task, const Labels& labels, SeriesWriter& out) {
  out.Add(labels, task.progress->iteration);
}

constexpr Family kFamilies[] = {
    {"cluster_source_up", "", "1 if the last poll worked, else 0.", Each<&Subjects::health, WriteUp>},
    {"cluster_source_poll_duration_seconds", "", "How long the last poll took.",
     Field<&Subjects::health, &SourceStatus::poll_seconds>},
    {"cluster_source_last_success_timestamp_seconds", "", "When the data on this page was read.",
     Field<&Subjects::health, &SourceStatus::last_success_timestamp_seconds>},
    {"cluster_source_poll_errors_total", "reason", "Failed polls.",
     Counted<&Subjects::health, &SourceStatus::errors, kReasonLabel>},
    {"cluster_exporter_polls_total", "", "Finished polls, failed ones included.",
     Field<&Subjects::health, &SourceStatus::polls>},
    {"cluster_source_info", "version", "The scheduler's version.",
     Each<&Subjects::snapshots, WriteSourceInfo>},
    {"cluster_source_part_up", "part", "1 if a side request worked in full, else 0.",
     Each<&Subjects::snapshots, WriteParts>},
    {"cluster_source_skipped_records", "record", "Records of the last poll that could not be read.",
     Counted<&Subjects::snapshots, &Snapshot::skipped, kRecordLabel>},
    {"cluster_source_omitted_records", "record",
     "Records left off this page by a cap. Totals still include them.",
     Counted<&Subjects::snapshots, &Snapshot::omitted, kRecordLabel>},

    {"cluster_scheduler_capacity", "resource unit", "What the scheduler can hand out in all.",
     Field<&Subjects::totals, &Totals::capacity>},
    {"cluster_scheduler_allocated", "resource unit", "What the scheduler has handed out, busy or not.",
     Field<&Subjects::totals, &Totals::allocated>},
    {"cluster_scheduler_offered", "resource unit", "What is held in open offers.",
     Field<&Subjects::totals, &Totals::offered>},
    {"cluster_scheduler_available", "resource unit",
     "What is not handed out. An overcommitted node counts as 0.",
     Field<&Subjects::totals, &Totals::available>},
    {"cluster_scheduler_pending", "resource unit", "What runnable work is waiting for.",
     Field<&Subjects::totals, &Totals::pending>},
    {"cluster_scheduler_used", "resource unit",
     "What the measured allocations really use; see cluster_scheduler_measured_ratio.",
     Field<&Subjects::totals, &Totals::used>},
    {"cluster_scheduler_idle_allocated", "resource unit", "At least this much is allocated and not used.",
     Field<&Subjects::totals, &Totals::idle>},
    {"cluster_scheduler_measured_ratio", "resource", "The share of what is allocated whose use is known.",
     Each<&Subjects::totals, WriteMeasuredRatio>},
    {"cluster_scheduler_ended_tasks_total", "state", "Tasks that have ended since the scheduler started.",
     Counted<&Subjects::totals, &Totals::ended_tasks, kStateLabel>},

    {"cluster_node_info", "node worker state rack version url labels reason usage_basis parent_job_id",
     "A worker that the scheduler lists.", Each<&Subjects::nodes, WriteNodeInfo>},
    {"cluster_node_label_info", "node worker label", "A label, attribute or partition of the node.",
     Each<&Subjects::nodes, WriteNodeLabels>},
    {"cluster_node_tag_allocations", "node worker tag", "Containers on the node with this allocation tag.",
     Counted<&Subjects::nodes, &Node::tags, kTagLabel>},
    {"cluster_node_healthy", "node worker",
     "1 if the scheduler holds the worker to be alive and well, else 0.",
     Field<&Subjects::nodes, &Node::healthy>},
    {"cluster_node_schedulable", "node worker", "1 if the worker takes new work, else 0.",
     Field<&Subjects::nodes, &Node::schedulable>},
    {"cluster_node_start_timestamp_seconds", "node worker", "When the worker started or registered.",
     Field<&Subjects::nodes, &Node::start_timestamp_seconds>},
    {"cluster_node_last_report_timestamp_seconds", "node worker", "When the worker last reported on itself.",
     Field<&Subjects::nodes, &Node::last_report_timestamp_seconds>},
    {"cluster_node_capacity", "node worker resource unit", "What the scheduler can hand out on the node.",
     Field<&Subjects::nodes, &Node::capacity>},
    {"cluster_node_allocated", "node worker resource unit", "What is handed out on the node, busy or not.",
     Field<&Subjects::nodes, &Node::allocated>},
    {"cluster_node_offered", "node worker resource unit", "What is held in open offers on the node.",
     Field<&Subjects::nodes, &Node::offered>},
    {"cluster_node_available", "node worker resource unit",
     "What is not handed out on the node. Negative when overcommitted.",
     Field<&Subjects::nodes, &Node::available>},
    {"cluster_node_used", "node worker resource unit",
     "What the node's allocations really use, when all are measured.",
     Field<&Subjects::nodes, &Node::usage, &Usage::used>},
    {"cluster_node_idle_allocated", "node worker resource unit",
     "At least this much is allocated on the node and not used.",
     Field<&Subjects::nodes, &Node::usage, &Usage::idle>},
    {"cluster_node_physical_used", "node resource unit", "What is in use on the whole machine, by anyone.",
     Field<&Subjects::machines, &Machine::used>},
    {"cluster_node_physical_capacity", "node resource unit",
     "The whole machine's hardware threads and memory.", Field<&Subjects::machines, &Machine::capacity>},
    {"cluster_node_physical_utilization_ratio", "node resource",
     "The share of the whole machine that is in use.", Each<&Subjects::machines, WriteMachineUtilization>},
    {"cluster_node_opportunistic_allocated", "node worker resource unit",
     "Opportunistic or revocable allocations, on top of the others.",
     Field<&Subjects::nodes, &Node::opportunistic>},
    {"cluster_node_occupied", "node worker resource unit", "What is held on the node outside this scheduler.",
     Field<&Subjects::nodes, &Node::occupied>},
    {"cluster_node_reserved", "node worker queue resource unit",
     "What is set aside on the node for a queue, used or not.", Each<&Subjects::nodes, WriteReserved>},
    {"cluster_node_job_offered", "node worker job_id resource unit", "A job's open offers on the node.",
     Each<&Subjects::nodes, WriteOffers>},
    {"cluster_node_allocations", "node worker class", "Containers, pods or jobs on the node.",
     Counted<&Subjects::nodes, &Node::allocation_classes, kClassLabel>},

    {"cluster_core_utilization_ratio", "node worker core",
     "The share of the last window in which the hardware thread was busy.",
     Field<&Subjects::cores, &Core::utilization>},
    {"cluster_core_allocated_ratio", "node worker core",
     "The share of the hardware thread that is held, where that is known.",
     Field<&Subjects::cores, &Core::allocated_ratio>},
    {"cluster_core_holder_info", "node worker core job_id allocation scheduler",
     "Who holds the hardware thread.", Each<&Subjects::cores, WriteHolders<Core>>},

    {"cluster_gpu_info", "node worker gpu uuid vendor model", "A GPU, numbered from 0 in PCI order.",
     Each<&Subjects::gpus, WriteGpuInfo>},
    {"cluster_gpu_up", "node worker gpu", "1 if the GPU answers, else 0.", Field<&Subjects::gpus, &Gpu::up>},
    {"cluster_gpu_utilization_ratio", "node worker gpu",
     "The share of the last window in which the GPU ran anything.",
     Field<&Subjects::gpus, &Gpu::utilization>},
    {"cluster_gpu_compute_activity_ratio", "node worker gpu",
     "The share of the GPU's multiprocessors at work over the last window.",
     Field<&Subjects::gpus, &Gpu::compute_activity>},
    {"cluster_gpu_allocated_ratio", "node worker gpu",
     "The share of the GPU that is held, where that is known.",
     Field<&Subjects::gpus, &Gpu::allocated_ratio>},
    {"cluster_gpu_memory_utilization_ratio", "node worker gpu", "The share of the GPU's memory in use.",
     Field<&Subjects::gpus, &Gpu::memory_utilization>},
    {"cluster_gpu_memory_used_bytes", "node worker gpu", "The GPU's memory in use.",
     Field<&Subjects::gpus, &Gpu::memory_used_bytes>},
    {"cluster_gpu_memory_capacity_bytes", "node worker gpu", "The GPU's memory.",
     Field<&Subjects::gpus, &Gpu::memory_capacity_bytes>},
    {"cluster_gpu_power_watts", "node worker gpu", "The GPU's power draw.",
     Field<&Subjects::gpus, &Gpu::power_watts>},
    {"cluster_gpu_temperature_celsius", "node worker gpu", "The GPU's temperature.",
     Field<&Subjects::gpus, &Gpu::temperature_celsius>},
    {"cluster_gpu_holder_info", "node worker gpu job_id allocation scheduler", "Who holds the GPU.",
     Each<&Subjects::gpus, WriteHolders<Gpu>>},

    {"cluster_queue_info", "queue partition leaf parent state",
     "A queue, role or partition, by its full path.", Each<&Subjects::queues, WriteQueueInfo>},
    {"cluster_queue_guaranteed", "queue partition leaf resource unit",
     "What the queue is guaranteed, where that is set.", Field<&Subjects::queues, &Queue::guaranteed>},
    {"cluster_queue_limit", "queue partition leaf resource unit",
     "The most that the queue may hold, where that is set.", Field<&Subjects::queues, &Queue::limit>},
    {"cluster_queue_allocated", "queue partition leaf resource unit",
     "What the queue holds, children included.", Field<&Subjects::queues, &Queue::allocated>},
    {"cluster_queue_pending", "queue partition leaf resource unit",
     "What the queue waits for, children included.", Field<&Subjects::queues, &Queue::pending>},
    {"cluster_queue_jobs", "queue partition leaf state", "Active jobs in the queue, children included.",
     Counted<&Subjects::queues, &Queue::jobs, kStateLabel>},

    {"cluster_user_allocated", "user resource unit", "What all of the user's jobs hold.",
     Field<&Subjects::users, &User::allocated>},
    {"cluster_user_idle_allocated", "user resource unit",
     "At least this much is held by the user's jobs and not used.", Field<&Subjects::users, &User::idle>},

    {"cluster_job_info", "job_id user queue name state kind account namespace url usage_basis",
     "An active job.", Each<&Subjects::jobs, WriteJobInfo>},
    {"cluster_job_allocated", "job_id user queue resource unit", "What the job holds, busy or not.",
     Field<&Subjects::jobs, &Job::allocated>},
    {"cluster_job_offered", "job_id user queue resource unit", "What is on offer to the job.",
     Field<&Subjects::jobs, &Job::offered>},
    {"cluster_job_pending", "job_id user queue resource unit", "What the job waits for.",
     Field<&Subjects::jobs, &Job::pending>},
    {"cluster_job_used", "job_id user queue resource unit",
     "What the job really uses, when all of it is measured.",
     Field<&Subjects::jobs, &Job::usage, &Usage::used>},
    {"cluster_job_idle_allocated", "job_id user queue resource unit",
     "At least this much is held by the job and not used.",
     Field<&Subjects::jobs, &Job::usage, &Usage::idle>},
    {"cluster_job_dominant_share_ratio", "job_id user queue",
     "The job's largest share of the cluster's CPUs, memory, GPUs or disk.",
     Field<&Subjects::jobs, &Job::dominant_share>},
    {"cluster_job_progress_ratio", "job_id user queue", "How far the job has come, from 0 to 1.",
     Field<&Subjects::jobs, &Job::progress>},
    {"cluster_job_start_timestamp_seconds", "job_id user queue", "When the job started.",
     Field<&Subjects::jobs, &Job::start_timestamp_seconds>},
    {"cluster_job_iterations_planned", "job_id user queue",
     "How many iterations each task of the job plans to run.",
     Field<&Subjects::jobs, &Job::iterations_planned>},
    {"cluster_job_tasks", "job_id user queue state", "The job's tasks.",
     Counted<&Subjects::jobs, &Job::task_states, kStateLabel>},

    {"cluster_allocation_info", "node worker allocation job_id scheduler user name namespace kind",
     "What one job holds on one node.", Each<&Subjects::allocations, WriteAllocationInfo>},
    {"cluster_allocation_allocated", "node worker allocation job_id scheduler resource unit",
     "What the allocation holds, busy or not.", Field<&Subjects::allocations, &Allocation::allocated>},
    {"cluster_allocation_limit", "node worker allocation job_id scheduler resource unit",
     "The most that the allocation may use, where that is set.", Detail<&AllocationDetails::limit>},
    {"cluster_allocation_used", "node worker allocation job_id scheduler resource unit",
     "What the allocation really uses. For GPUs, the summed utilization of those held.",
     Detail<&AllocationDetails::usage, &Usage::used>},
    {"cluster_allocation_idle_allocated", "node worker allocation job_id scheduler resource unit",
     "At least this much is held by the allocation and not used.",
     Detail<&AllocationDetails::usage, &Usage::idle>},
    {"cluster_allocation_cpu_seconds_total", "node worker allocation job_id scheduler",
     "CPU time that the allocation has used.", Detail<&AllocationDetails::cpu_seconds>},
    {"cluster_allocation_tasks", "node worker allocation job_id scheduler state",
     "The allocation's tasks or containers.",
     Counted<&Subjects::allocations, &Allocation::tasks, kStateLabel>},

    {"cluster_task_info", "job_id task node worker allocation name state attempt log_url",
     "A task of an active job.", Each<&Subjects::tasks, WriteTaskInfo>},
    {"cluster_task_allocated", "job_id task resource unit", "What the task holds.",
     Field<&Subjects::tasks, &Task::allocated>},
    {"cluster_task_iteration", "job_id task", "How many iterations the task has finished.",
     Each<&Subjects::tasks, WriteIteration>},
};

}  // namespace

std::span<const Family> Catalogue() { return kFamilies; }

}  // namespace exporter
