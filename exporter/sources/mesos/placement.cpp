#include "sources/mesos/placement.h"

#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "sources/mesos/resource_objects.h"

namespace exporter::mesos {
namespace {

// One container on an agent: an executor and the tasks that it runs.
struct Executor {
  std::string_view agent_id;
  std::string_view id;
  std::string_view name;
  std::string_view kind;
  Resources own;
  std::vector<Task*> tasks;
  bool revocable = false;
};

constexpr std::string_view kDockerKind = "docker";

std::vector<Executor> ExecutorsOf(Framework& framework) {
  std::vector<Executor> executors;
  std::map<std::pair<std::string_view, std::string_view>, std::size_t> shared;
  const auto shared_executor = [&](std::string_view agent_id, std::string_view id) -> Executor& {
    const auto [entry, added] = shared.try_emplace({agent_id, id}, executors.size());
    if (added) executors.push_back({.agent_id = agent_id, .id = id, .name = id, .kind = "executor"});
    return executors[entry->second];
  };

  for (const ListedExecutor& listed : framework.executors) {
    Executor& executor = shared_executor(listed.agent_id, listed.id);
    executor.own = listed.resources;
    executor.revocable = listed.revocable;
  }
  for (std::size_t index = 0; index < framework.launches.size(); ++index) {
    const Launch& launch = framework.launches[index];
    Task& task = framework.job.tasks[index];
    if (!launch.live) continue;
    if (launch.executor_id.empty()) {
      executors.push_back({.agent_id = task.worker,
                           .id = task.id,
                           .name = task.name,
                           .kind = launch.docker ? kDockerKind : "command",
                           .tasks = {&task},
                           .revocable = launch.revocable});
    } else {
      Executor& executor = shared_executor(task.worker, launch.executor_id);
      executor.tasks.push_back(&task);
      executor.revocable |= launch.revocable;
    }
  }
  return executors;
}

// What is allocated is the master's figure. The agent's adds 0.1 CPU and 32 MiB for each command executor,
// which nobody asked for and nobody can give back.
Allocation ToAllocation(const Executor& executor, const std::string& framework_id) {
  Allocation allocation;
  allocation.job_id = framework_id;
  allocation.name = executor.name;
  allocation.kind = executor.kind;
  allocation.allocated = executor.own;
  for (const Task* task : executor.tasks) {
    allocation.allocated.Add(task->allocated);
    allocation.tasks.Add(task->state);
    if (allocation.id.empty()) allocation.id = task->allocation;
  }
  return allocation;
}

const Container* FindContainer(const AgentReading* reading, const Executor& executor,
                               const Allocation& allocation) {
  if (reading == nullptr) return nullptr;
  const auto found = reading->containers.find(ExecutorKey(allocation.job_id, executor.id));
  if (found == reading->containers.end()) return nullptr;
  const std::string& id = found->second.id;
  const bool earlier_run = !id.empty() && !allocation.id.empty() && id != allocation.id;
  return earlier_run ? nullptr : &found->second;
}

// The master calls a task staging while the agent holds it back for an executor that is not ready.
void MarkQueued(const Container& container, Counts& tasks) {
  const double queued = std::min(container.queued_tasks, tasks.Get("staging"));
  if (queued == 0) return;
  tasks.Add("staging", -queued);
  tasks.Add("queued", queued);
}

// What the reading does not speak for: tasks launched since, and persistent volumes.
double Unmeasured(const Container& container, const Allocation& allocation, Resource resource) {
  const double allocated = allocation.allocated.OrZero(resource);
  const double rest = allocated - container.measured_request.Get(resource).value_or(allocated);
  return rest > kResidue ? rest : 0;
}

void ApplyContainer(const Container& container, Allocation& allocation) {
  const bool docker = allocation.kind == kDockerKind;
  AllocationDetails& details = allocation.details.Edit();
  Usage& usage = details.usage;
  usage.used = container.used;
  usage.at_most = container.used;
  details.limit = container.limit;

  if (docker || container.cpu_cgroup) {
    details.cpu_seconds = container.cpu_seconds;
  } else {
    usage.at_most.Set(Resource::kCpu, std::nullopt);
  }
  // The resident size leaves out mapped files and tmpfs. Without a memory cgroup nothing enforces the limit.
  if (container.memory_with_cache_bytes) {
    usage.at_most.Set(Resource::kMemory,
                      std::max(*container.memory_with_cache_bytes, usage.used.OrZero(Resource::kMemory)));
  } else if (!docker) {
    details.limit.Set(Resource::kMemory, std::nullopt);
  }
  for (const Resource resource : kResources) {
    if (usage.at_most.Has(resource)) usage.at_most.Add(resource, Unmeasured(container, allocation, resource));
  }
  if (Unmeasured(container, allocation, Resource::kDisk) > 0) usage.used.Set(Resource::kDisk, std::nullopt);
  if (!usage.used.Empty()) usage.basis = UsageBasis::kScheduler;
}

void PlaceExecutor(const Executor& executor, const std::string& framework_id, const AgentReading* reading,
                   Node& node) {
  Allocation allocation = ToAllocation(executor, framework_id);
  if (const Container* container = FindContainer(reading, executor, allocation)) {
    if (allocation.id.empty()) allocation.id = container->id;
    MarkQueued(*container, allocation.tasks);
    ApplyContainer(*container, allocation);
  }
  if (allocation.id.empty()) allocation.id = ExecutorKey(framework_id, executor.id);
  for (Task* task : executor.tasks) task->allocation = allocation.id;
  node.allocation_classes.Add(executor.revocable ? "opportunistic" : "guaranteed");
  node.allocations.push_back(std::move(allocation));
}

// An agent with nothing on it has no allocations to add up.
void SetKnownZeros(const AgentReading* reading, Node& node) {
  if (!node.capacity.Empty()) node.allocation_classes.Add("guaranteed", 0);
  if (reading != nullptr && reading->containers.empty() && node.allocated.Get(Resource::kCpu) == 0 &&
      node.allocated.Get(Resource::kMemory) == 0) {
    node.usage.used.Add(ZeroCpuAndMemory());
  }
}

struct Host {
  Node* node = nullptr;
  const AgentReading* reading = nullptr;
  std::size_t executors = 0;
};

// By agent id. An agent that is unreachable is no longer listed, though its tasks still name it.
using Hosts = std::unordered_map<std::string_view, Host>;

Host* FindHost(Hosts& hosts, std::string_view agent_id) {
  const auto found = hosts.find(agent_id);
  return found == hosts.end() ? nullptr : &found->second;
}

// Names the node of each task, and counts the executors of each host.
void Locate(Framework& framework, Hosts& hosts) {
  for (const ListedExecutor& executor : framework.executors) {
    if (Host* host = FindHost(hosts, executor.agent_id)) ++host->executors;
  }
  for (std::size_t index = 0; index < framework.launches.size(); ++index) {
    Task& task = framework.job.tasks[index];
    Host* host = FindHost(hosts, task.worker);
    if (host == nullptr) continue;
    task.node = host->node->name;
    if (framework.launches[index].executor_id.empty()) ++host->executors;
  }
}

Job Place(Framework framework, Hosts& hosts) {
  Job& job = framework.job;
  for (const Executor& executor : ExecutorsOf(framework)) {
    if (Host* host = FindHost(hosts, executor.agent_id)) {
      host->node->allocations.reserve(host->executors);  // Allocations are large, so spare room is costly.
      PlaceExecutor(executor, job.id, host->reading, *host->node);
    }
  }
  for (auto& [agent_id, offered] : framework.offers_by_agent) {
    if (Host* host = FindHost(hosts, agent_id)) host->node->offers.push_back({job.id, std::move(offered)});
  }
  return std::move(job);
}

}  // namespace

void PlaceFrameworks(std::vector<Framework> frameworks, const std::vector<const AgentReading*>& readings,
                     Snapshot& snapshot) {
  Hosts hosts(snapshot.nodes.size());
  for (std::size_t index = 0; index < snapshot.nodes.size(); ++index) {
    Node& node = snapshot.nodes[index];
    SetKnownZeros(readings[index], node);
    hosts.try_emplace(node.worker, Host{&node, readings[index]});
  }
  for (Framework& framework : frameworks) Locate(framework, hosts);
  snapshot.jobs.reserve(frameworks.size());
  for (Framework& framework : frameworks) snapshot.jobs.push_back(Place(std::move(framework), hosts));
  for (Node& node : snapshot.nodes) {
    if (HasUnlistedWork(node)) node.allocation_classes = {};
  }
}

bool HasUnlistedWork(const Node& node) {
  double listed = 0;
  for (const Allocation& allocation : node.allocations) listed += allocation.allocated.OrZero(Resource::kCpu);
  return node.allocated.OrZero(Resource::kCpu) - listed > kResidue;
}

}  // namespace exporter::mesos
