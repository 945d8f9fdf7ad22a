#include "sources/mesos/agent_reading.h"

#include <algorithm>

#include "io/error.h"
#include "model/text.h"
#include "model/usage.h"

namespace exporter::mesos {
namespace {

std::optional<double> Statistic(const Json& statistics, std::string_view name) {
  const std::optional<double> value = statistics[name].OptionalNumber();
  if (value && *value < 0) throw Error(Reason::kParse, std::string(name) + " is negative");
  return value;
}

// Up to 1.9 the `_limit` fields hold the request. From 1.10 they hold the cap, and `_soft_limit` the request.
void ReadRequestAndLimit(const Json& statistics, Container& container) {
  const auto cpu_limit = Statistic(statistics, "cpus_limit");
  const auto cpu_request = Statistic(statistics, "cpus_soft_limit");
  container.request.Set(Resource::kCpu, cpu_request ? cpu_request : cpu_limit);
  const bool throttled = Statistic(statistics, "cpus_nr_periods").has_value();
  if (cpu_request || throttled) container.limit.Set(Resource::kCpu, cpu_limit);
  container.cpu_cgroup = throttled;

  const auto memory_limit = Statistic(statistics, "mem_limit_bytes");
  const auto memory_request = Statistic(statistics, "mem_soft_limit_bytes");
  container.request.Set(Resource::kMemory, memory_request ? memory_request : memory_limit);
  container.limit.Set(Resource::kMemory, memory_limit);

  // Like `disk_used_bytes`, this is the sandbox without the persistent volumes.
  container.request.Set(Resource::kDisk, Statistic(statistics, "disk_limit_bytes"));
  container.measured_request = container.request;
}

Container ReadContainer(const Json& entry) {
  const Json statistics = entry["statistics"];
  Container container;
  container.id = entry["container_id"].String();
  container.timestamp_seconds = Statistic(statistics, "timestamp");
  const auto user = Statistic(statistics, "cpus_user_time_secs");
  const auto system = Statistic(statistics, "cpus_system_time_secs");
  if (user && system) container.cpu_seconds = *user + *system;
  container.used.Set(Resource::kMemory, Statistic(statistics, "mem_rss_bytes"));
  container.used.Set(Resource::kDisk, Statistic(statistics, "disk_used_bytes"));
  container.memory_with_cache_bytes = Statistic(statistics, "mem_total_bytes");
  ReadRequestAndLimit(statistics, container);
  return container;
}

void MeasureCpu(const Container& before, Container& now) {
  // An executor that starts again keeps its id, but gets a new container and new totals.
  if (before.id != now.id || !before.timestamp_seconds || !now.timestamp_seconds) return;
  now.used.Set(Resource::kCpu,
               Rate(before.cpu_seconds, now.cpu_seconds, *now.timestamp_seconds - *before.timestamp_seconds));
  if (const auto earlier = before.request.Get(Resource::kCpu)) {
    now.measured_request.Set(Resource::kCpu,
                             std::min(*earlier, now.request.Get(Resource::kCpu).value_or(*earlier)));
  }
}

// The default `posix/cpu` adds up the processes alive at that moment, and so forgets those that exited.
bool KeepsCpuInCgroups(const Json& flags) {
  const std::vector<std::string_view> isolators = Split(flags["isolation"].StringOr(), ',');
  return flags["containerizers"].StringOr() == "docker" ||
         std::any_of(isolators.begin(), isolators.end(), [](std::string_view name) {
           return name == "cgroups/cpu" || name == "cgroups/all" || name == "cgroups";
         });
}

void AddAgentState(const Json& state, AgentReading& reading) {
  if (KeepsCpuInCgroups(state["flags"])) {
    for (auto& entry : reading.containers) entry.second.cpu_cgroup = true;
  }
  for (const Json& framework : state["frameworks"].Items()) {
    for (const Json& executor : framework["executors"].Items()) {
      for ([[maybe_unused]] const Json& task : executor["queued_tasks"].Items()) {
        ++reading.containers[ExecutorKey(framework["id"].String(), executor["id"].String())].queued_tasks;
      }
    }
  }
}

}  // namespace

std::string ExecutorKey(std::string_view framework_id, std::string_view executor_id) {
  std::string key;
  key.reserve(framework_id.size() + 1 + executor_id.size());
  key.append(framework_id).append("/").append(executor_id);
  return key;
}

AgentReading ReadAgentReplies(std::string_view agent_id, const Json& containers, const Json& state,
                              const AgentReading* previous) {
  if (!containers.IsArray()) throw Error(Reason::kParse, "/containers is not a list");
  if (state.IsObject() && state["id"].IsString() && state["id"].String() != agent_id) {
    throw Error(
        Reason::kOther, "another agent answers at the address of " + std::string(agent_id),
        "Check that the agent's --advertise_ip and --hostname lead to it, or change `workers.address`.");
  }

  AgentReading reading;
  for (const Json& entry : containers.Items()) {
    try {
      std::string key = ExecutorKey(entry["framework_id"].String(), entry["executor_id"].String());
      Container container = ReadContainer(entry);
      if (previous != nullptr) {
        const auto before = previous->containers.find(key);
        if (before != previous->containers.end()) MeasureCpu(before->second, container);
      }
      reading.containers.emplace(std::move(key), std::move(container));
    } catch (const Error&) {
      ++reading.skipped;
    }
  }
  try {
    AddAgentState(state, reading);
  } catch (const Error&) {
    ++reading.skipped;
  }
  return reading;
}

}  // namespace exporter::mesos
