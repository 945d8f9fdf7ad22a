#include "sources/slurm/jobs.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/error.h"
#include "sources/slurm/fields.h"
#include "sources/slurm/notation.h"

namespace exporter::slurm {
namespace {

struct JobState {
  std::string_view word;
  Phase phase;
};

// The first row that a job's state has decides. Up to API v0.0.39 the state is one word, in which a flag
// takes the place of the base state; later it is a list of both.
constexpr JobState kJobStates[] = {
    {"completed", Phase::kOver},        {"completing", Phase::kOver},      {"cancelled", Phase::kOver},
    {"failed", Phase::kOver},           {"timeout", Phase::kOver},         {"node_fail", Phase::kOver},
    {"preempted", Phase::kOver},        {"boot_fail", Phase::kOver},       {"deadline", Phase::kOver},
    {"out_of_memory", Phase::kOver},    {"stage_out", Phase::kOver},       {"revoked", Phase::kOver},
    {"suspended", Phase::kSuspended},   {"configuring", Phase::kRunning},  {"stopped", Phase::kRunning},
    {"running", Phase::kRunning},       {"requeue_hold", Phase::kBlocked}, {"special_exit", Phase::kBlocked},
    {"resv_del_hold", Phase::kBlocked}, {"pending", Phase::kRunnable},     {"requeued", Phase::kBlocked},
    {"requeue_fed", Phase::kBlocked},   {"resizing", Phase::kRunning},     {"signaling", Phase::kRunning},
};

// Slurm has some 200 other reasons to wait: holds, dependencies, start times, licences and limits.
constexpr std::string_view kRunnableReasons[] = {"Priority", "Resources", "None", "SchedDefer"};

JobState ReadJobState(const Json& record) {
  const std::vector<std::string> words = Words(record["job_state"]);
  const auto* found = std::ranges::find_first_of(kJobStates, words, {}, &JobState::word);
  if (found == std::end(kJobStates)) throw Error(Reason::kParse, "a job's state is unknown");
  if (found->phase != Phase::kRunnable) return *found;

  const bool held = OptionalNumber(record["priority"]) == 0;
  const bool waits_for_room = std::ranges::count(kRunnableReasons, record["state_reason"].String()) > 0;
  return {found->word, waits_for_room && !held ? Phase::kRunnable : Phase::kBlocked};
}

std::string WholeNumberText(const Json& field) { return fmt::format("{}", Quantity(field)); }

Job DescribeJob(const Json& record, std::string_view state) {
  Job job;
  job.id = WholeNumberText(record["job_id"]);
  job.user = record["user_name"].StringOr();
  // The name is empty where slurmrestd's machine does not know the user.
  if (job.user.empty()) job.user = WholeNumberText(record["user_id"]);
  job.queue = record["partition"].StringOr();
  job.name = record["name"].StringOr();
  job.account = record["account"].StringOr();
  job.kind = record["batch_flag"].BoolOr(true) ? "batch" : "interactive";
  job.state = state;
  return job;
}

// Sets each resource that `sum` lacks.
void FillGaps(Resources& sum, const Resources& other) {
  other.ForEach([&](std::string_view name, Unit unit, double value) {
    if (!sum.Get(name)) sum.Add(name, unit, value);
  });
}

// A job may state one need in several ways at once, such as 8 GPUs and 2 a node, so the largest counts.
// `tres_req_str` is no help: it lists only the resources that the site keeps accounts of.
Resources RequestedGres(const Json& record) {
  Resources largest;
  const auto consider = [&](std::string_view key, std::initializer_list<std::string_view> multipliers) {
    ParseGresRequest(record[key].StringOr()).ForEach([&](std::string_view name, Unit unit, double count) {
      for (const std::string_view by : multipliers)
        count *= std::max(1.0, OptionalNumber(record[by]).value_or(1));
      largest.Add(name, unit, std::max(0.0, count - largest.Get(name).value_or(0)));
    });
  };
  consider("tres_per_job", {});
  consider("tres_per_node", {"node_count"});
  consider("tres_per_socket", {"node_count", "sockets_per_node"});
  consider("tres_per_task", {"tasks"});
  return largest;
}

Resources Requested(const Json& record) {
  Resources requested = RequestedGres(record);
  requested.Set(Resource::kCpu, Quantity(record["cpus"]));
  requested.Set(Resource::kMemory, ParseTresMemory(record["tres_req_str"].StringOr()));
  return requested;
}

Share ShareByCount(const Json& entry) {
  Share share{.node = entry["name"].String()};
  share.allocated.Set(Resource::kCpu, Quantity(entry["cpus"]["count"]));
  share.allocated.Set(Resource::kMemory, Quantity(entry["memory"]["allocated"]) * kMebibyte);
  return share;
}

Share ShareByCores(const Json& entry) {
  Share share{.node = entry["nodename"].String()};
  for (const Json& socket : entry["sockets"].Members()) {
    for (const Json& core : socket["cores"].Members()) share.cores += core.String().starts_with("allocated");
  }
  share.allocated.Set(Resource::kMemory, Quantity(entry["memory_allocated"]) * kMebibyte);
  return share;
}

std::vector<Share> ReadShares(const Json& record) {
  const Json resources = record["job_resources"];
  std::vector<Share> shares;
  if (const Json entries = resources["allocated_nodes"]; entries.Present()) {
    for (const Json& entry : entries.Items()) shares.push_back(ShareByCores(entry));
  } else {
    for (const Json& entry : resources["nodes"]["allocation"].Items()) shares.push_back(ShareByCount(entry));
  }
  return shares;
}

// `gres_detail` has one entry for each node, in order. It leaves out resources that have no device files,
// and for those the request stands in.
void ReadHeldGres(const Json& record, std::vector<Share>& shares, Resources& total) {
  std::size_t index = 0;
  for (const Json& detail : record["gres_detail"].Items()) {
    const Resources held = ParseGres(detail.StringOr());
    total.Add(held);
    if (index < shares.size()) shares[index++].allocated.Add(held);
  }
  const Resources requested = RequestedGres(record);
  FillGaps(total, requested);
  const Resources on_each =
      shares.size() == 1 ? requested : ParseGresRequest(record["tres_per_node"].StringOr());
  for (Share& share : shares) FillGaps(share.allocated, on_each);
}

void ReadHolding(const Json& record, JobRecord& result) {
  Resources& total = result.job.allocated;
  ReadHeldGres(record, result.shares, total);
  total.Set(Resource::kCpu, result.phase == Phase::kSuspended ? 0 : Quantity(record["cpus"]));
  for (const Share& share : result.shares)
    total.Add(Resource::kMemory, share.allocated.Get(Resource::kMemory));
  result.job.start_timestamp_seconds = Timestamp(record["start_time"]);
  result.resumed = result.phase == Phase::kRunning && Timestamp(record["suspend_time"]);
}

void ReadWaiting(const Json& record, JobRecord& result) {
  if (result.phase == Phase::kRunnable) result.job.pending = Requested(record);
  if (const std::string_view tasks = record["array_task_string"].StringOr(); !tasks.empty()) {
    result.array.tasks = CountArrayTasks(tasks);
    result.job.task_states.Add("pending", result.array.tasks);
  }
}

}  // namespace

JobRecord ReadJob(const Json& record) {
  const JobState state = ReadJobState(record);
  JobRecord result{.phase = state.phase, .shares = ReadShares(record)};
  if (state.phase == Phase::kOver) return result;

  result.job = DescribeJob(record, state.word);
  result.array.id = OptionalNumber(record["array_job_id"]).value_or(0);
  result.array.most_at_once = OptionalNumber(record["array_max_tasks"]).value_or(0);
  if (state.phase == Phase::kRunning || state.phase == Phase::kSuspended) {
    ReadHolding(record, result);
  } else {
    ReadWaiting(record, result);
  }
  return result;
}

}  // namespace exporter::slurm
