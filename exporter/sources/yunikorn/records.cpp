#include "sources/yunikorn/records.h"

#include <utility>

#include "io/error.h"
#include "model/text.h"
#include "sources/yunikorn/amounts.h"

namespace exporter::yunikorn {
namespace {

std::optional<double> FromNanoseconds(const Json& time) {
  return time.Present() ? std::optional(time.Number() / 1e9) : std::nullopt;
}

std::string_view NamespaceOf(const Json& pod) {
  return pod["allocationTags"]["kubernetes.io/meta/namespace"].StringOr();
}

bool IsPlaceholder(const Json& pod) { return pod["placeholder"].BoolOr(false); }

Allocation ReadPod(const Json& record) {
  Allocation pod;
  pod.id = record["allocationKey"].String();
  pod.job_id = record["applicationId"].String();
  pod.name = record["allocationTags"]["kubernetes.io/meta/podName"].StringOr();
  pod.name_space = NamespaceOf(record);
  pod.kind = IsPlaceholder(record) ? "placeholder" : "pod";
  pod.allocated = ReadAmount(record["resource"]);
  return pod;
}

// YuniKorn leaves zeros out, so a full node has no `vcore` in `available`.
void FillNodeZeros(Node& node) {
  Resources all = node.capacity;
  all.Add(node.allocated);
  all.Add(node.occupied);
  for (Resources* each : {&node.capacity, &node.allocated, &node.occupied, &node.available}) {
    each->FillZeros(all);
  }
}

Queue ReadQueue(const Json& record, const std::string& partition) {
  Queue queue;
  queue.path = record["queuename"].String();
  queue.partition = partition;  // The record's own is empty below the root.
  queue.parent = record["parent"].StringOr();
  queue.state = Lower(record["status"].StringOr());
  queue.leaf = record["isLeaf"].BoolOr(record["children"].Items().empty());
  queue.guaranteed = ReadLimit(record["guaranteedResource"]);
  queue.limit = ReadLimit(record["maxResource"]);
  queue.allocated = ReadAmount(record["allocatedResource"]);
  queue.pending = ReadAmount(record["pendingResource"]);
  // So that whatever is limited can be shown as a share of its limit.
  queue.allocated.FillZeros(queue.limit);
  queue.allocated.FillZeros(queue.guaranteed);
  queue.pending.FillZeros(queue.allocated);
  return queue;
}

void ReadChildren(const Json& parent, const std::string& partition, std::vector<Queue>& queues,
                  Counts& skipped) {
  for (const Json child : parent["children"].Items()) {
    try {
      queues.push_back(ReadQueue(child, partition));
    } catch (const Error&) {
      skipped.Add("queue");
    }
    if (child.IsObject() && child["children"].IsArray()) ReadChildren(child, partition, queues, skipped);
  }
}

std::optional<double> StartSeconds(const Json& application) {
  // In milliseconds, and the year 1 until it runs.
  if (const auto start = application["startTime"].OptionalNumber()) {
    return *start > 0 ? std::optional(*start / 1000) : std::nullopt;
  }
  // Before 1.6 there is only the log, and the first pod makes an application Starting.
  for (const Json entry : application["stateLog"].Items()) {
    const std::string_view state = entry["applicationState"].StringOr();
    if (state == "Starting" || state == "Running") return FromNanoseconds(entry["time"]);
  }
  return std::nullopt;
}

bool HasEnded(std::string_view state) {
  return state == "completed" || state == "failed" || state == "rejected" || state == "expired";
}

}  // namespace

Node ReadNode(const Json& record, Counts& skipped, const PodListener& listener) {
  Node node;
  node.name = record["nodeID"].String();
  if (const Json schedulable = record["schedulable"]; schedulable.Present()) {
    node.schedulable = schedulable.BoolOr(false);
    node.state = *node.schedulable ? "schedulable" : "unschedulable";
  }
  node.capacity = ReadLimit(record["capacity"]);
  node.allocated = ReadAmount(record["allocated"]);
  node.occupied = ReadAmount(record["occupied"]);
  node.available = ReadAmount(record["available"]);
  FillNodeZeros(node);

  const Json::Range pods = record["allocations"].Items();
  std::size_t count = 0;
  for (auto each = pods.begin(); each != pods.end(); ++each) ++count;
  node.allocation_classes.Add("guaranteed", static_cast<double>(count));
  node.allocations.reserve(count);  // Pods are most of a snapshot's memory.
  for (const Json pod : pods) {
    try {
      const std::optional<double> since_seconds = FromNanoseconds(pod["allocationTime"]);
      node.allocations.push_back(ReadPod(pod));
      if (listener) listener(node.allocations.back(), since_seconds);
    } catch (const Error&) {
      skipped.Add("allocation");
    }
  }
  return node;
}

std::vector<Queue> ReadQueueTree(const Json& root, const std::string& partition, Counts& skipped) {
  std::vector<Queue> queues = {ReadQueue(root, partition)};
  ReadChildren(root, partition, queues, skipped);
  return queues;
}

std::vector<JsonList> ApplicationReader::Lists(const std::string& partition) {
  const auto pod_skipped = [this] {
    pods_.complete = false;
    skipped_.Add("task");
  };
  return {
      {"allocations", [this](const Json& pod) { ReadHeldPod(pod); }, pod_skipped},
      {"requests", [this](const Json& pod) { ReadPendingPod(pod); }, pod_skipped},
      {.path = "",
       .read = [this, &partition](const Json& record) { ReadApplication(record, partition); },
       .skipped = [this] { skipped_.Add("job"); },
       .started = [this] { pods_ = {}; }},
  };
}

// The sum of these is what an application holds; its `usedResource` leaves out placeholders.
void ApplicationReader::ReadHeldPod(const Json& pod) {
  pods_.held.Add(ReadLimit(pod["resource"]));
  ++(IsPlaceholder(pod) ? pods_.placeholders : pods_.allocated);
  NoteNamespace(pod);
}

void ApplicationReader::ReadPendingPod(const Json& pod) {
  ++pods_.pending;
  NoteNamespace(pod);
}

void ApplicationReader::NoteNamespace(const Json& pod) {
  const std::string_view name_space = NamespaceOf(pod);
  if (name_space.empty()) return;
  if (!pods_.name_space) pods_.name_space = name_space;
  if (*pods_.name_space != name_space) pods_.name_space->clear();
}

void ApplicationReader::ReadApplication(const Json& record, const std::string& partition) {
  // These throw if they are no lists, which the stream would have passed over as if there were no pods.
  record["allocations"].Items();
  record["requests"].Items();

  Job job;
  job.id = record["applicationID"].String();
  job.user = record["user"].StringOr();
  job.queue = record["queueName"].StringOr();
  job.partition = partition;
  job.state = Lower(record["applicationState"].String());
  job.name_space = pods_.name_space.value_or("");
  job.start_timestamp_seconds = StartSeconds(record);
  job.pending = ReadAmount(record["pendingResource"]);
  if (pods_.complete) {
    job.allocated = std::move(pods_.held);
    RoundToMillicores(job.allocated);
    job.task_states.Add("allocated", pods_.allocated);
    job.task_states.Add("placeholder", pods_.placeholders);
    job.task_states.Add("pending", pods_.pending);
  }
  if (!HasEnded(job.state)) jobs_.push_back(std::move(job));
}

}  // namespace exporter::yunikorn
