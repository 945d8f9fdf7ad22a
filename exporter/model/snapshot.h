#pragma once

// What one poll found, in no scheduler's words. A source fills in what it knows and leaves the rest
// unset; fields marked "derived" are filled in by Finish() (finish.h), which also cleans all text and
// drops repeated identities. Every std::string_view here must point at a literal.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/resources.h"
#include "model/sparse.h"

namespace exporter {

// Where a figure for use comes from, most exact first.
enum class UsageBasis : std::uint8_t { kNone, kCgroup, kProcess, kMetricsApi, kScheduler, kCores, kLoad };
std::string_view NameOf(UsageBasis basis);

// Counts by name, such as tasks by state.
class Counts {
 public:
  struct Entry {
    std::string name;
    double count = 0;
  };
  void Add(std::string_view name, double count = 1);
  double Get(std::string_view name) const;
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

// Use, in the unit of the allocation.
struct Usage {
  Amounts used;  // The figure to show. Set it only when it covers the whole.
  // Use cannot have been higher; anything unmeasured counts as fully busy. Only this gives an idle figure.
  Amounts at_most;
  Amounts idle;  // Derived.
  UsageBasis basis = UsageBasis::kNone;

  // For a measurement that is both.
  void Measure(Resource resource, std::optional<double> value) {
    used.Set(resource, value);
    at_most.Set(resource, value);
  }
};

// One container or task of an allocation that sums several. Its id is a Workload's `part`.
struct AllocationPart {
  std::string id;
  Amounts allocated;
};

// What is known of an allocation from its node.
struct AllocationDetails {
  Amounts limit;
  Usage usage;
  std::optional<double> cpu_seconds;
  std::vector<AllocationPart> parts;
};

// What one job holds on one node.
struct Allocation {
  std::string id;
  std::string job_id;
  std::string user;  // Derived from the job when empty.
  std::string name;
  std::string name_space;
  std::string_view kind;
  std::string_view scheduler;  // Host source only.
  Resources allocated;
  // Sparse because a scheduler alone knows none of it, and may list 100,000 allocations.
  Sparse<AllocationDetails> details;
  Counts tasks;
  // Some of its work runs in processes that a host exporter cannot tie to it, so the host's figure is not
  // taken.
  bool escapes_host = false;
  bool nested = false;   // Inside another allocation on the node, so left out of the node's sums.
  bool omitted = false;  // Derived: left off the page by a cap.
};

struct Holder {
  std::string job_id;
  std::string allocation;
  std::string_view scheduler;
  auto operator<=>(const Holder&) const = default;
};

struct Core {
  int number = 0;  // The kernel's CPU number.
  std::optional<double> utilization;
  std::optional<double> allocated_ratio;
  std::vector<Holder> holders;
};

struct Gpu {
  int number = 0;  // From 0, in PCI order across vendors.
  std::string uuid;
  std::string vendor;
  std::string model;
  std::optional<bool> up;
  std::optional<double> utilization;
  std::optional<double> compute_activity;
  std::optional<double> allocated_ratio;
  std::optional<double> memory_utilization;  // How full it is. Derived from the next two when they are known.
  std::optional<double> memory_used_bytes;
  std::optional<double> memory_capacity_bytes;
  std::optional<double> power_watts;
  std::optional<double> temperature_celsius;
  std::vector<Holder> holders;
};

// The whole machine, whoever uses it. CPU is in hardware threads.
struct Machine {
  Amounts used;
  Amounts capacity;
  Amounts utilization;  // Derived from the two above when unset.
};

struct NamedResources {
  std::string name;
  Resources resources;
};

// One worker of the scheduler. Several may share a host name.
struct Node {
  std::string name;
  std::string worker;
  std::string state;
  std::string rack;
  std::string version;
  std::string url;
  std::string reason;
  std::string parent_job_id;
  std::vector<std::string> labels;      // In `node_info` and in `node_label_info`.
  std::vector<std::string> attributes;  // In `node_label_info` only.
  Counts tags;
  std::optional<bool> healthy;
  std::optional<bool> schedulable;
  std::optional<double> start_timestamp_seconds;
  std::optional<double> last_report_timestamp_seconds;

  Resources capacity;  // Empty for a worker that the scheduler does not count.
  Resources allocated;
  Resources offered;
  Resources occupied;
  Resources available;  // When empty, derived as capacity less the three above.
  Resources opportunistic;
  std::vector<NamedResources> reserved;  // By queue.
  std::vector<NamedResources> offers;    // By job id.
  Counts allocation_classes;

  // From the scheduler or the machine's own CPU time. Completed from the allocations.
  Usage usage;
  std::optional<double> load_average;
  // The CPU capacity is a setting, not a count of threads (YARN), so measured threads must be converted.
  bool virtual_cores = false;

  Machine machine;  // Kept for the first worker of each host that has one.
  std::vector<Core> cores;
  std::vector<Gpu> gpus;
  std::vector<Allocation> allocations;
};

// What a job that reports on its own tasks says of one.
struct TaskProgress {
  std::string attempt;
  std::string log_url;
  std::optional<double> iteration;
};

struct Task {
  std::string id;
  std::string node;
  std::string worker;
  std::string allocation;
  std::string name;
  std::string state;
  Resources allocated;
  Sparse<TaskProgress> progress;
  bool omitted = false;  // Derived.
};

struct Job {
  std::string id;
  std::string user;
  std::string queue;      // Several are joined by commas.
  std::string partition;  // Not exported: tells apart queues that share a path.
  std::string name;
  std::string state;
  std::string kind;
  std::string account;
  std::string name_space;
  std::string url;
  Resources allocated;  // Left empty when unknown; never derived.
  Resources offered;
  Resources pending;
  std::optional<double> progress;
  std::optional<double> start_timestamp_seconds;
  std::optional<double> iterations_planned;
  Counts task_states;
  std::vector<Task> tasks;

  Usage usage;                           // Derived from its allocations.
  std::optional<double> dominant_share;  // Derived.
  bool omitted = false;                  // Derived.
};

struct Queue {
  std::string path;
  std::string partition;
  std::string parent;
  std::string state;
  bool leaf = true;
  Resources guaranteed;
  Resources limit;
  Resources allocated;
  Resources pending;
  Counts jobs;  // Derived: by state, children included.
};

struct User {
  std::string name;
  Resources allocated;
  Amounts idle;
};

struct Totals {
  Resources capacity;      // Derived.
  Resources allocated;     // Derived.
  Resources offered;       // Derived.
  Resources available;     // Derived.
  Resources pending;       // From the source, which knows what is runnable; see SumPending().
  Amounts used;            // Derived: the sum of what is measured, so a floor.
  Amounts idle;            // Derived.
  Amounts measured_ratio;  // Derived.
  Counts ended_tasks;      // The scheduler's lifetime counters, by state.
};

// One container, task or job as the host source measured it: an entry of the `/usage` feed.
struct Workload {
  std::string scheduler;   // slurm, yarn, mesos, kubernetes, hyperqueue, docker or podman.
  std::string allocation;  // The id that the scheduler's own source gives the allocation.
  // YARN: the container id. HyperQueue: the task id. Empty where the workload is the whole allocation.
  std::string part;
  // Changes whenever the running totals start again (a new cgroup or root process under the same id).
  std::string incarnation;
  UsageBasis basis = UsageBasis::kNone;
  std::optional<double> cpu_seconds;  // Running total.
  std::optional<double> cpu;          // Threads, over the last window; unset unless present for all of it.
  std::optional<double> memory_bytes;
  std::optional<double> gpu_seconds;  // Running total of `gpu` over time.
  std::optional<double> gpu;          // Summed utilization of the GPUs in `gpus`, over the last window.
  double gpus = 0;                    // How many of the GPUs it holds were measured.
};

// What went wrong or looks wrong, and what an operator can do about it.
struct Problem {
  std::string cause;
  std::string cure;
};

// The outcome of a side request.
struct Part {
  std::string_view name;  // queues, jobs, tasks, workers, host_exporters, cores, gpus, ...
  std::optional<Problem> problem;
};

struct Snapshot {
  std::string version;
  double timestamp_seconds = 0;  // Unix time of the poll; set by the poller unless the source does.
  // The host source sees one node's share, so it has no cluster, job or user figures.
  bool single_host = false;
  // The source lists jobs but knows nothing of nodes or resources, so it has no totals.
  bool jobs_only = false;

  std::vector<Node> nodes;
  std::vector<Job> jobs;
  std::vector<Queue> queues;
  std::vector<User> users;  // Derived.
  Totals totals;

  std::vector<Workload> workloads;  // Host source only.
  double sampled_at_seconds = 0;    // When `workloads` were read, on a clock that never steps.

  std::vector<Part> parts;
  std::vector<Problem> warnings;  // A doubtful set-up that is no failure; `check` prints these.
  Counts skipped;                 // Unreadable records, by kind.
  Counts omitted;                 // Derived.

  // Whether the side request of this name was made and failed.
  bool PartFailed(std::string_view name) const;
};

// What the jobs wait for, with 0 for CPU and memory if nothing waits.
Resources SumPending(const std::vector<Job>& jobs);

}  // namespace exporter
