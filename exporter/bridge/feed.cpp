#include "bridge/feed.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "io/error.h"
#include "model/usage.h"

namespace exporter {
namespace {

// A host exporter withdraws its feed after its own `max_age`; this guards against one set far too long.
constexpr double kMaxFeedAgeSeconds = 300;

void AppendField(std::string& out, std::string_view key, std::string_view text) {
  out += fmt::format("\"{}\":", key);
  AppendJsonString(out, text);
  out += ',';
}

void AppendField(std::string& out, std::string_view key, std::optional<double> number) {
  if (number && std::isfinite(*number)) out += fmt::format("\"{}\":{},", key, *number);
}

void CloseWith(std::string& out, std::string_view ending) {
  if (out.ends_with(',')) out.pop_back();
  out += ending;
}

std::optional<double> AmountIn(const Json& value) {
  const std::optional<double> number = value.OptionalNumber();
  if (number && *number < 0) throw Error(Reason::kParse, fmt::format("\"{}\" is negative", value.key()));
  return number;
}

Workload ReadWorkload(const Json& record) {
  return {.allocation = std::string(record["allocation"].String()),
          .part = std::string(record["part"].StringOr()),
          .incarnation = std::string(record["incarnation"].StringOr()),
          .basis = record["basis"].String() == NameOf(UsageBasis::kCgroup) ? UsageBasis::kCgroup
                                                                           : UsageBasis::kProcess,
          .cpu_seconds = AmountIn(record["cpu_seconds"]),
          .cpu = AmountIn(record["cpu"]),
          .memory_bytes = AmountIn(record["memory"]),
          .gpu_seconds = AmountIn(record["gpu_seconds"]),
          .gpu = AmountIn(record["gpu"]),
          .gpus = AmountIn(record["gpus"]).value_or(0)};
}

bool InFeedOrder(const Workload& left, const Workload& right) {
  return std::tie(left.allocation, left.part, left.incarnation) <
         std::tie(right.allocation, right.part, right.incarnation);
}

// Only what was there at both samples is measured.
void AverageSince(const Feed& previous, Feed& feed) {
  const double elapsed = feed.sampled_at_seconds - previous.sampled_at_seconds;
  for (Workload& workload : feed.workloads) {
    const auto before =
        std::lower_bound(previous.workloads.begin(), previous.workloads.end(), workload, InFeedOrder);
    if (before == previous.workloads.end() || InFeedOrder(workload, *before)) {
      workload.cpu = workload.gpu = workload.memory_bytes = std::nullopt;
      continue;
    }
    workload.cpu = Rate(before->cpu_seconds, workload.cpu_seconds, elapsed);
    workload.gpu = before->gpus == workload.gpus ? Rate(before->gpu_seconds, workload.gpu_seconds, elapsed)
                                                 : std::nullopt;
  }
}

}  // namespace

std::string WriteFeed(const Snapshot& host, double run, double age_seconds) {
  std::string out = "{";
  AppendField(out, "version", kFeedVersion);
  AppendField(out, "run", run);
  AppendField(out, "sampled_at", host.sampled_at_seconds);
  AppendField(out, "age", age_seconds);
  if (!host.nodes.empty()) AppendField(out, "threads", host.nodes[0].machine.capacity.Get(Resource::kCpu));
  out += "\"workloads\":[";
  for (const Workload& workload : host.workloads) {
    out += '{';
    AppendField(out, "scheduler", workload.scheduler);
    AppendField(out, "allocation", workload.allocation);
    AppendField(out, "part", workload.part);
    AppendField(out, "incarnation", workload.incarnation);
    AppendField(out, "basis", NameOf(workload.basis));
    AppendField(out, "cpu_seconds", workload.cpu_seconds);
    AppendField(out, "cpu", workload.cpu);
    AppendField(out, "memory", workload.memory_bytes);
    AppendField(out, "gpu_seconds", workload.gpu_seconds);
    AppendField(out, "gpu", workload.gpu);
    if (workload.gpus > 0) AppendField(out, "gpus", workload.gpus);
    CloseWith(out, "},");
  }
  CloseWith(out, "]}\n");
  return out;
}

Feed ReadFeed(const Json& document, std::string_view scheduler, const Feed* previous) {
  if (const double version = document["version"].Number(); version != kFeedVersion) {
    throw Error(Reason::kParse, fmt::format("its feed has version {}, not {}", version, kFeedVersion),
                "Run the same release on the workers and beside the scheduler.");
  }
  if (document["age"].Number() > kMaxFeedAgeSeconds) {
    throw Error(Reason::kStatus, fmt::format("its readings are over {} s old", kMaxFeedAgeSeconds),
                "Look in that host exporter's log, or shorten its `poll_interval`.");
  }
  Feed feed{document["run"].OptionalNumber().value_or(0), document["sampled_at"].Number(),
            AmountIn(document["threads"])};
  const bool continues = previous != nullptr && previous->run == feed.run;
  if (continues && previous->sampled_at_seconds == feed.sampled_at_seconds) return *previous;

  // One unreadable workload fails the feed: without it, the rest of its allocation would look idler.
  for (const Json& record : document["workloads"].Items()) {
    if (record["scheduler"].String() == scheduler) feed.workloads.push_back(ReadWorkload(record));
  }
  std::sort(feed.workloads.begin(), feed.workloads.end(), InFeedOrder);
  if (continues) {
    AverageSince(*previous, feed);
  } else {
    for (Workload& workload : feed.workloads) {
      const bool just_started = workload.cpu_seconds && !workload.cpu;
      if (just_started) workload.memory_bytes.reset();
    }
  }
  return feed;
}

}  // namespace exporter
