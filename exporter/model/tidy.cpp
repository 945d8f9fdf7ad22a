#include <algorithm>
#include <functional>
#include <unordered_set>
#include <utility>

#include "model/finish.h"
#include "model/text.h"

namespace exporter {
namespace {

constexpr std::size_t kMaxUrlBytes = 4096;

using Identity = std::pair<std::string_view, std::string_view>;

template <typename... Texts>
void Clean(Texts&... texts) {
  ((texts.empty() ? void() : CleanText(texts)), ...);
}

// Keeps the first record of each identity, and returns how many others there were.
template <typename Record, typename IdentityOf>
std::size_t DropRepeats(std::vector<Record>& records, IdentityOf identity_of) {
  if (records.size() < 2) return 0;
  const std::hash<std::string_view> hash;
  std::vector<std::pair<std::size_t, std::size_t>> by_hash;
  by_hash.reserve(records.size());
  for (const Record& record : records) {
    const Identity identity = identity_of(record);
    by_hash.emplace_back(hash(identity.first) * 31 + hash(identity.second), by_hash.size());
  }
  std::sort(by_hash.begin(), by_hash.end());
  std::unordered_set<const Record*> repeats;
  for (std::size_t at = 1; at < by_hash.size(); ++at) {
    const Record& record = records[by_hash[at].second];
    for (std::size_t before = at; before-- > 0 && by_hash[before].first == by_hash[at].first;) {
      if (identity_of(records[by_hash[before].second]) != identity_of(record)) continue;
      repeats.insert(&record);
      break;
    }
  }
  if (repeats.empty()) return 0;
  return std::erase_if(records, [&](const Record& record) { return repeats.contains(&record); });
}

template <typename Value>
void SortUnique(std::vector<Value>& values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
}

void CountRepeats(Snapshot& snapshot, std::string_view record, std::size_t repeats) {
  if (repeats > 0) snapshot.skipped.Add(record, static_cast<double>(repeats));
}

void TidyNames(std::vector<std::string>& names) {
  for (std::string& name : names) Clean(name);
  std::erase(names, "");
  SortUnique(names);
}

void TidyNamed(std::vector<NamedResources>& entries) {
  std::vector<NamedResources> summed;
  for (NamedResources& entry : entries) {
    Clean(entry.name);
    const auto same = std::ranges::find(summed, entry.name, &NamedResources::name);
    if (same == summed.end()) {
      summed.push_back(std::move(entry));
    } else {
      same->resources.Add(entry.resources);
    }
  }
  entries = std::move(summed);
}

// Cores and GPUs.
template <typename Device>
void TidyDevices(std::vector<Device>& devices) {
  for (Device& device : devices) {
    for (Holder& holder : device.holders) Clean(holder.job_id, holder.allocation);
    SortUnique(device.holders);
  }
  DropRepeats(devices, [](const Device& device) {
    return Identity({reinterpret_cast<const char*>(&device.number), sizeof device.number}, {});
  });
}

void TidyNode(Node& node, Snapshot& snapshot) {
  Clean(node.name, node.worker, node.state, node.rack, node.version, node.reason, node.parent_job_id);
  CleanText(node.url, kMaxUrlBytes);
  TidyNames(node.labels);
  TidyNames(node.attributes);
  std::erase_if(node.attributes,
                [&](const std::string& name) { return std::ranges::binary_search(node.labels, name); });
  TidyNamed(node.reserved);
  TidyNamed(node.offers);
  TidyDevices(node.cores);
  TidyDevices(node.gpus);
  for (Gpu& gpu : node.gpus) Clean(gpu.uuid, gpu.vendor, gpu.model);
  for (Allocation& each : node.allocations)
    Clean(each.id, each.job_id, each.user, each.name, each.name_space);
  CountRepeats(snapshot, "allocation", DropRepeats(node.allocations, [](const Allocation& allocation) {
                 return Identity(allocation.id, allocation.scheduler);
               }));
}

void TidyJob(Job& job, Snapshot& snapshot) {
  Clean(job.id, job.user, job.queue, job.partition, job.name, job.state, job.kind, job.account,
        job.name_space);
  CleanText(job.url, kMaxUrlBytes);
  for (Task& task : job.tasks) {
    Clean(task.id, task.node, task.worker, task.allocation, task.name, task.state);
    if (!task.progress) continue;
    Clean(task.progress.Edit().attempt);
    CleanText(task.progress.Edit().log_url, kMaxUrlBytes);
  }
  CountRepeats(snapshot, "task",
               DropRepeats(job.tasks, [](const Task& task) { return Identity(task.id, {}); }));
}

// Workers on one host all report the same machine.
void KeepEachMachineOnce(std::vector<Node>& nodes) {
  std::unordered_set<std::string_view> reported;
  reported.reserve(nodes.size());
  for (Node& node : nodes) {
    const Machine& machine = node.machine;
    if (machine.used.Empty() && machine.capacity.Empty() && machine.utilization.Empty()) continue;
    if (!reported.insert(node.name).second) node.machine = {};
  }
}

}  // namespace

void Tidy(Snapshot& snapshot) {
  Clean(snapshot.version);
  for (Node& node : snapshot.nodes) TidyNode(node, snapshot);
  for (Job& job : snapshot.jobs) TidyJob(job, snapshot);
  for (Queue& queue : snapshot.queues) Clean(queue.path, queue.partition, queue.parent, queue.state);
  for (Workload& each : snapshot.workloads)
    Clean(each.scheduler, each.allocation, each.part, each.incarnation);
  CountRepeats(snapshot, "node", DropRepeats(snapshot.nodes, [](const Node& node) {
                 return Identity(node.name, node.worker);
               }));
  CountRepeats(snapshot, "job",
               DropRepeats(snapshot.jobs, [](const Job& job) { return Identity(job.id, {}); }));
  CountRepeats(snapshot, "queue", DropRepeats(snapshot.queues, [](const Queue& queue) {
                 return Identity(queue.path, queue.partition);
               }));
  KeepEachMachineOnce(snapshot.nodes);
  // A part that was tried several times worked in full only if every try did.
  std::stable_partition(snapshot.parts.begin(), snapshot.parts.end(),
                        [](const Part& part) { return part.problem.has_value(); });
  DropRepeats(snapshot.parts, [](const Part& part) { return Identity(part.name, {}); });
}

}  // namespace exporter
