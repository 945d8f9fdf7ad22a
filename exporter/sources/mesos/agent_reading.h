#pragma once

// What an agent says of its own containers.

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "io/json.h"
#include "model/resources.h"

namespace exporter::mesos {

// One executor's container. It has no figures while it starts or stops.
struct Container {
  std::string id;
  std::optional<double> timestamp_seconds;
  std::optional<double> cpu_seconds;
  Amounts used;
  std::optional<double> memory_with_cache_bytes;  // Known under the `cgroups/mem` isolator only.
  Amounts request;                                // What the agent had allocated to it at this sample.
  Amounts measured_request;                       // The part of that which `used` speaks for.
  Amounts limit;
  bool cpu_cgroup = false;  // Its CPU time includes that of processes that have exited.
  double queued_tasks = 0;
};

struct AgentReading {
  std::unordered_map<std::string, Container> containers;  // By ExecutorKey().
  double skipped = 0;
};

// Executor ids are the framework's choice, so they are unique only within it. Neither id can hold a slash.
std::string ExecutorKey(std::string_view framework_id, std::string_view executor_id);

// From the agent's /containers and its /state, which may be absent. Throws Error if they are not that
// agent's.
AgentReading ReadAgentReplies(std::string_view agent_id, const Json& containers, const Json& state,
                              const AgentReading* previous);

}  // namespace exporter::mesos
