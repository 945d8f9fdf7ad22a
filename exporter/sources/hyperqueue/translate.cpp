#include "sources/hyperqueue/translate.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>

#include "sources/hyperqueue/nodes.h"

namespace exporter::hyperqueue {
namespace {

// The server lists ended workers for ever.
constexpr double kEndedWorkerSeconds = 3600;

// What the nodes show of one job.
struct Seen {
  Resources allocated;
  std::size_t tasks = 0;
};

const JobDetail* DetailOf(const State& state, const JobInfo& job) {
  const auto found = state.details.find(job.id);
  return found != state.details.end() ? &found->second : nullptr;
}

void AddNodes(Snapshot& snapshot, const State& state) {
  Pinning pinning;
  for (const JobInfo& job : state.jobs) {
    const JobDetail* detail = DetailOf(state, job);
    pinning[job.id] = detail != nullptr && detail->pinned;
  }
  for (const Worker& worker : state.workers) {
    if (worker.end && state.now_seconds - worker.end->seconds > kEndedWorkerSeconds) continue;
    const auto reading = state.readings.find(worker.id);
    snapshot.nodes.push_back(
        ToNode(worker, reading != state.readings.end() ? reading->second.get() : nullptr, pinning));
  }
}

std::string_view StateOf(const JobInfo& job) {
  if (job.running > 0) return "running";
  return job.waiting > 0 ? "waiting" : "opened";
}

Job ToJob(const JobInfo& info, const JobDetail* detail) {
  Job job{.id = std::to_string(info.id), .name = info.name, .state = std::string(StateOf(info))};
  job.task_states.Add("waiting", info.waiting);
  job.task_states.Add("running", info.running);
  job.task_states.Add("finished", info.finished);
  job.task_states.Add("failed", info.failed);
  job.task_states.Add("canceled", info.canceled);
  job.task_states.Add("aborted", info.aborted);
  if (info.tasks > 0)
    job.progress = static_cast<double>(info.tasks - info.waiting - info.running) / info.tasks;
  if (detail != nullptr && info.waiting < info.tasks) job.start_timestamp_seconds = detail->submitted_seconds;
  if (detail != nullptr && detail->request) job.pending.Add(*detail->request, info.waiting);
  if (info.waiting == 0) job.pending.Add(Resource::kCpu, 0);
  return job;
}

// A job's holdings are known if all its running tasks were seen. Counts never match exactly while tasks
// come and go, so some will do, unless the rest could be on a worker that is silent.
Resources AllocatedTo(const JobInfo& job, Seen seen, bool tasks_hidden) {
  const bool known =
      tasks_hidden ? job.running > 0 && seen.tasks >= job.running : job.running == 0 || seen.tasks > 0;
  if (!known) return {};
  seen.allocated.Add(Resource::kCpu, 0);
  return seen.allocated;
}

bool IsSilent(const Worker& worker, const State& state) {
  return !worker.end && !state.readings.contains(worker.id);
}

void AddJobs(Snapshot& snapshot, const State& state) {
  std::unordered_map<std::string, Seen> seen;
  for (const Node& node : snapshot.nodes) {
    for (const Allocation& allocation : node.allocations) {
      Seen& job = seen[allocation.job_id];
      job.allocated.Add(allocation.allocated);
      job.tasks += allocation.details->parts.size();
    }
  }
  const bool tasks_hidden =
      std::any_of(state.workers.begin(), state.workers.end(),
                  [&](const Worker& worker) { return worker.has_tasks && IsSilent(worker, state); });
  bool all_described = true;
  for (const JobInfo& info : state.jobs) {
    const JobDetail* detail = DetailOf(state, info);
    Job& job = snapshot.jobs.emplace_back(ToJob(info, detail));
    job.allocated = AllocatedTo(info, seen[job.id], tasks_hidden);
    all_described &= detail != nullptr || info.waiting == 0;
  }
  if (all_described) snapshot.totals.pending = SumPending(snapshot.jobs);
}

// A worker that has only just joined is not late yet.
std::optional<Problem> LateWorkers(const State& state) {
  std::vector<const Worker*> late;
  for (const Worker& worker : state.workers) {
    const bool due = state.now_seconds - worker.started_seconds > worker.MaxSilenceSeconds();
    if (due && IsSilent(worker, state)) late.push_back(&worker);
  }
  if (late.empty()) return std::nullopt;
  return Problem{fmt::format("no recent overview from {} of the workers, such as worker {} on {}",
                             late.size(), late.front()->id, late.front()->hostname),
                 "What their tasks hold is unknown. Check whether they are frozen, or were started with a "
                 "long --overview-interval."};
}

void WarnOfUnplacedCpus(Snapshot& snapshot) {
  const auto is_placed = [](const Core& core) { return core.allocated_ratio.has_value(); };
  const auto node = std::find_if(snapshot.nodes.begin(), snapshot.nodes.end(), [&](const Node& each) {
    return !each.cores.empty() && std::none_of(each.cores.begin(), each.cores.end(), is_placed);
  });
  if (node == snapshot.nodes.end()) return;
  snapshot.warnings.push_back(
      {fmt::format("worker {} on {} offers CPUs that its machine does not have, so its cores show no holders",
                   node->worker, node->name),
       "Start workers without --cpus, or with the machine's own CPU numbers."});
}

}  // namespace

Snapshot ToSnapshot(const State& state) {
  Snapshot snapshot;
  AddNodes(snapshot, state);
  AddJobs(snapshot, state);
  snapshot.parts.push_back({"cores", LateWorkers(state)});
  WarnOfUnplacedCpus(snapshot);
  return snapshot;
}

}  // namespace exporter::hyperqueue
