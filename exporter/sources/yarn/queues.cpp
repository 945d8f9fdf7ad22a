#include "sources/yarn/queues.h"

#include <algorithm>
#include <unordered_map>

#include "io/error.h"
#include "model/text.h"
#include "sources/yarn/resources.h"

namespace exporter::yarn {
namespace {

Queue& InPartition(std::vector<Queue>& partitions, std::string_view name) {
  const auto found = std::ranges::find(partitions, name, &Queue::partition);
  return found != partitions.end() ? *found : partitions.emplace_back(Queue{.partition = std::string(name)});
}

void ReadFairAmounts(const Json& record, Queue& queue) {
  queue.guaranteed = ReadResources(record["minResources"]);
  queue.limit = ReadResources(record["maxResources"]);
  queue.allocated = ReadResources(record["usedResources"]);
  ReadResources(record["demandResources"]).ForEach([&](std::string_view name, Unit unit, double demand) {
    queue.pending.Add(name, unit, std::max(0.0, demand - queue.allocated.Get(name).value_or(0)));
  });
}

void ReadCapacityAmounts(const Json& record, std::vector<Queue>& partitions) {
  for (const Json& entry : record["capacities"]["queueCapacitiesByPartition"].Items()) {
    Queue& queue = InPartition(partitions, entry["partitionName"].StringOr());
    queue.guaranteed = ReadResources(entry["effectiveMinResource"]);
    queue.limit = ReadResources(entry["effectiveMaxResource"]);
  }
  const Json usages = record["resources"]["resourceUsagesByPartition"];
  if (!usages.Present()) {
    partitions[0].allocated = ReadResources(record["resourcesUsed"]);
    return;
  }
  // A partition is listed only once the queue has used it.
  for (Queue& queue : partitions) queue.allocated = queue.pending = ZeroCpuAndMemory();
  for (const Json& entry : usages.Items()) {
    Queue& queue = InPartition(partitions, entry["partitionName"].StringOr());
    queue.allocated = ReadResources(entry["used"]);
    queue.pending = ReadResources(entry["pending"]);
  }
}

std::vector<Queue> ReadPartitions(const Json& record) {
  // The children have been cut out already; this throws if what stood in their place was no list.
  for (const std::string_view key : {"queues", "childQueues"}) record[key]["queue"].Items();
  std::vector<Queue> partitions(1);
  if (record["usedResources"].Present()) {
    ReadFairAmounts(record, partitions[0]);
  } else {
    ReadCapacityAmounts(record, partitions);
  }
  for (Queue& queue : partitions) {
    queue.state = Lower(record["state"].StringOr());
    queue.leaf = record["type"].StringOr().ends_with("LeafQueueInfo");
  }
  return partitions;
}

}  // namespace

std::vector<JsonList> QueueTree::Lists() {
  const auto read = [this](const Json& record) {
    open_.back().name = record["queueName"].String();
    open_.back().partitions = ReadPartitions(record);
    open_[open_.size() - 2].children.push_back(std::move(open_.back()));
    open_.pop_back();
  };
  const auto skipped = [this] {
    open_.pop_back();
    open_.back().lost_child = true;
    ++skipped_;
  };
  return {{"*.queue", read, skipped, [this] { open_.emplace_back(); }}, {"*.user"}, {"*.queueAcl"}};
}

// The Capacity scheduler's root does not say what it holds.
void QueueTree::SumChildren(Branch& root) {
  if (root.lost_child) return;
  for (const Branch& child : root.children) {
    for (const Queue& share : child.partitions) {
      Queue& sum = InPartition(root.partitions, share.partition);
      sum.leaf = false;
      sum.allocated.Add(share.allocated);
      sum.pending.Add(share.pending);
    }
  }
}

void QueueTree::Flatten(Branch& branch, const std::string& parent, std::vector<Queue>& queues) {
  // The Fair scheduler sends whole paths.
  const bool whole = parent.empty() || branch.name.starts_with(parent + ".");
  const std::string path = whole ? branch.name : parent + "." + branch.name;
  for (Queue& queue : branch.partitions) {
    queue.path = path;
    queue.parent = parent;
    queues.push_back(std::move(queue));
  }
  for (Branch& child : branch.children) Flatten(child, path, queues);
}

void QueueTree::Finish(const Json& reply, Snapshot& snapshot) {
  const Json info = reply["scheduler"]["schedulerInfo"];
  if (!info.Present()) throw Error(Reason::kParse, "the scheduler's reply has no \"schedulerInfo\"");
  const Json record = info["rootQueue"].Present() ? info["rootQueue"] : info;
  if (!record["queueName"].Present()) return;
  Branch& root = open_.front();
  root.name = record["queueName"].String();
  root.partitions = ReadPartitions(record);
  if (root.partitions[0].allocated.Empty()) SumChildren(root);
  Flatten(root, "", snapshot.queues);
  if (skipped_ > 0) snapshot.skipped.Add("queue", skipped_);
}

void ExpandQueueNames(Snapshot& snapshot) {
  std::unordered_map<std::string_view, const std::string*> leaves;  // Null where the name repeats.
  for (const Queue& queue : snapshot.queues) {
    if (!queue.leaf || !queue.partition.empty()) continue;
    const auto [entry, first] =
        leaves.emplace(std::string_view(queue.path).substr(queue.path.rfind('.') + 1), &queue.path);
    if (!first) entry->second = nullptr;
  }
  for (Job& job : snapshot.jobs) {
    const auto found = leaves.find(job.queue);
    if (found != leaves.end() && found->second != nullptr) job.queue = *found->second;
  }
}

}  // namespace exporter::yarn
