#include "sources/mesos/frameworks.h"

#include <algorithm>

#include "io/error.h"
#include "io/url.h"
#include "sources/mesos/resource_objects.h"
#include "sources/mesos/task_states.h"

namespace exporter::mesos {
namespace {

Resources& Entry(ResourcesByName& all, std::string_view name) {
  const auto found = all.find(name);
  return found != all.end() ? found->second : all[std::string(name)];
}

// The executor's container, which a pod's tasks are nested in. Statuses name it from 1.2.
std::string_view RootContainerOf(const Json& task) {
  Json container;
  for (const Json& status : task["statuses"].Items()) {
    if (const Json named = status["container_status"]["container_id"]; named.Present()) container = named;
  }
  while (container["parent"].Present()) container = container["parent"];
  return container["value"].StringOr();
}

std::string_view FrameworkState(const Json& framework) {
  if (framework["recovered"].BoolOr(false)) return "recovered";
  if (!framework["connected"].BoolOr(true)) return "disconnected";
  return framework["active"].BoolOr(true) ? "active" : "inactive";
}

// A multi-role framework has `roles`, and any other `role`.
std::vector<std::string_view> RolesOf(const Json& framework) {
  std::vector<std::string_view> roles;
  if (const Json role = framework["role"]; role.Present()) roles.push_back(role.String());
  for (const Json& role : framework["roles"].Items()) roles.push_back(role.String());
  std::sort(roles.begin(), roles.end());
  return roles;
}

}  // namespace

void Framework::AddTask(const Json& record) {
  Task task;
  task.state = TaskStateName(record["state"].String());
  if (HasEnded(task.state)) {  // Listed until the framework acknowledges it.
    job.task_states.Add(task.state);
    return;
  }
  task.id = record["id"].String();
  task.name = record["name"].StringOr();
  task.worker = record["slave_id"].String();

  Launch launch;
  launch.live = HoldsResources(task.state);
  if (launch.live) {
    const Json resources = record["resources"];
    task.allocated = ReadResources(resources);
    task.allocation = RootContainerOf(record);
    launch.executor_id = record["executor_id"].StringOr();
    // A framework's own executor is handed the task's `container`, and need not run in Docker itself.
    launch.docker = launch.executor_id.empty() && record["container"]["type"].StringOr() == "DOCKER";
    launch.revocable = !ReadRevocable(resources).Empty();
    Entry(allocated_by_role, record["role"].StringOr()).Add(task.allocated);
  }
  job.task_states.Add(task.state);
  job.tasks.push_back(std::move(task));
  launches.push_back(std::move(launch));
}

void Framework::AddExecutor(const Json& record) {
  if (record.Members().empty()) return;  // Hidden by an ACL.
  const Json resources = record["resources"];
  ListedExecutor executor;
  executor.id = record["executor_id"].String();
  executor.agent_id = record["slave_id"].String();
  executor.resources = ReadResources(resources);
  executor.revocable = !ReadRevocable(resources).Empty();
  Entry(allocated_by_role, record["role"].StringOr()).Add(executor.resources);
  executors.push_back(std::move(executor));
}

void Framework::AddOffer(const Json& record) {
  const Resources offered = ReadResources(record["resources"]);
  Entry(offers_by_agent, record["slave_id"].String()).Add(offered);
}

void Framework::Complete(const Json& record) {
  if (!record["tasks"].IsArray()) throw Error(Reason::kParse, "tasks is not a list");
  job.id = record["id"].String();
  job.name = record["name"].StringOr();
  job.user = record["user"].StringOr();
  job.state = FrameworkState(record);
  if (const std::string_view url = record["webui_url"].StringOr(); IsSafeLink(url)) job.url = url;
  // A framework known only from its agents has not registered, and says 0.
  if (const auto registered = record["registered_time"].OptionalNumber(); registered > 0) {
    job.start_timestamp_seconds = registered;
  }
  // Not `resources`, which includes the offers.
  job.allocated = ReadResources(record["used_resources"]);
  job.offered = ReadResources(record["offered_resources"]);
  job.task_states.Add("running", 0);
  if (tasks_skipped) job.task_states = {};
  job.tasks.shrink_to_fit();

  const std::vector<std::string_view> roles = RolesOf(record);
  for (const std::string_view role : roles) {
    if (!job.queue.empty()) job.queue += ',';
    job.queue += role;
    Entry(allocated_by_role, role).FillZeros(job.allocated);
  }
  // Tasks name their role only from 1.3, and an ACL can hide them.
  allocated_by_role.erase("");
  if (roles.size() == 1 && allocated_by_role.size() == 1) allocated_by_role.begin()->second = job.allocated;
}

}  // namespace exporter::mesos
