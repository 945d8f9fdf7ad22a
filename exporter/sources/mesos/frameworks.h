#pragma once

// A framework as the master lists it, with its tasks, executors and offers.

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "io/json.h"
#include "model/snapshot.h"

namespace exporter::mesos {

using ResourcesByName = std::map<std::string, Resources, std::less<>>;

// How a task runs, which the model has no place for.
struct Launch {
  std::string executor_id;  // Empty for a command task: the agent makes it an executor of the same id.
  bool live = false;        // It holds resources.
  bool docker = false;
  bool revocable = false;
};

// An executor that the framework brought itself. Command executors are not listed.
struct ListedExecutor {
  std::string id;
  std::string agent_id;
  Resources resources;  // Its own, without its tasks'.
  bool revocable = false;
};

// Filled record by record, the framework's own last. A record that throws leaves no trace.
struct Framework {
  void AddTask(const Json& record);
  void AddExecutor(const Json& record);
  void AddOffer(const Json& record);
  void Complete(const Json& record);

  Job job;                       // Its tasks name their agent and, once started, their container.
  std::vector<Launch> launches;  // One for each of `job.tasks`.
  std::vector<ListedExecutor> executors;
  ResourcesByName offers_by_agent;
  ResourcesByName allocated_by_role;
  bool tasks_skipped = false;
};

}  // namespace exporter::mesos
