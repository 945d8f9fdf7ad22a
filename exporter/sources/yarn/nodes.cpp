#include "sources/yarn/nodes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/url.h"
#include "model/text.h"
#include "model/usage.h"
#include "sources/yarn/resources.h"

namespace exporter::yarn {
namespace {

void ReadLabelsAndTags(const Json& record, Node& node) {
  for (const Json& label : record["nodeLabels"].Items()) node.labels.emplace_back(label.String());
  for (const Json& attribute : record["nodeAttributesInfo"]["nodeAttributeInfo"].Items()) {
    node.attributes.push_back(
        fmt::format("{}={}", attribute["name"].String(), attribute["value"].StringOr()));
  }
  for (const Json& tag : record["allocationTags"]["allocationTagInfo"].Items()) {
    node.tags.Add(tag["allocationTag"].String(), tag["allocationsCount"].Number());
  }
}

// YARN's "used" means allocated.
void ReadAllocated(const Json& record, Node& node) {
  node.allocated = ReadResources(record["usedResource"]);
  if (node.allocated.Empty())
    node.allocated = ReadVcoresAndMebibytes(record["usedVirtualCores"], record["usedMemoryMB"]);
  node.available = ReadResources(record["availableResource"]);
  if (node.available.Empty()) {
    node.available = ReadVcoresAndMebibytes(record["availableVirtualCores"], record["availMemoryMB"]);
  }
  node.capacity = ReadResources(record["totalResource"]);
  if (node.capacity.Empty()) {
    node.capacity = node.allocated;
    node.capacity.Add(node.available);
  }
  node.opportunistic.Set(Resource::kCpu, record["usedVirtualCoresOpport"].OptionalNumber());
  if (const auto gibibytes = record["usedMemoryOpportGB"].OptionalNumber()) {
    node.opportunistic.Set(Resource::kMemory, *gibibytes * 1024 * kMebibyte);
  }
  for (const auto& [name, key] :
       {std::pair("guaranteed", "numContainers"), std::pair("opportunistic", "numRunningOpportContainers"),
        std::pair("queued", "numQueuedContainers")}) {
    if (const auto count = record[key].OptionalNumber()) node.allocation_classes.Add(name, *count);
  }
}

// The thread count is not sent, but follows from the busy threads and the same as a percentage. The two can
// be from different heartbeats; then the result is hardly ever a whole number.
std::optional<double> ThreadsOf(double busy_threads, double percent) {
  if (busy_threads <= 0 || percent <= 0) return std::nullopt;
  const double threads = busy_threads * 100 / percent;
  const double whole = std::round(threads);
  if (whole < 1 || std::abs(threads - whole) > std::min(whole * 0.01, 0.05)) return std::nullopt;
  return whole;
}

// With monitoring off every field is 0, and the first CPU sample is -1.
void ReadMachine(const Json& record, std::optional<double> last_threads, Machine& machine) {
  const Json readings = record["resourceUtilization"];
  const double mebibytes = readings["nodePhysicalMemoryMB"].OptionalNumber().value_or(0);
  const double busy_threads = readings["nodeCPUUsage"].OptionalNumber().value_or(-1);
  const std::optional<double> cpu_percent = record["cpuUtilization"].OptionalNumber();
  const double memory_percent = record["memUtilization"].OptionalNumber().value_or(0);
  if (mebibytes <= 0 || busy_threads < 0) return;

  machine.used.Set(Resource::kCpu, busy_threads);
  machine.used.Set(Resource::kMemory, mebibytes * kMebibyte);
  const std::optional<double> threads = ThreadsOf(busy_threads, cpu_percent.value_or(0));
  machine.capacity.Set(Resource::kCpu, threads ? threads : last_threads);
  if (cpu_percent) machine.utilization.Set(Resource::kCpu, *cpu_percent / 100);
  if (memory_percent <= 0) return;
  machine.capacity.Set(Resource::kMemory, std::round(mebibytes * 100 / memory_percent) * kMebibyte);
  machine.utilization.Set(Resource::kMemory, memory_percent / 100);
}

void ReadContainerUse(const Json& readings, Node& node) {
  const std::optional<double> mebibytes = readings["aggregatedContainersPhysicalMemoryMB"].OptionalNumber();
  const double container_vcores = readings["containersCPUUsage"].OptionalNumber().value_or(-1);
  const bool empty =
      node.allocated.OrZero(Resource::kMemory) == 0 && node.opportunistic.OrZero(Resource::kCpu) == 0;
  // New containers read 0 for their first seconds.
  if (!mebibytes || !(*mebibytes > 0 || (empty && !node.machine.used.Empty()))) return;
  node.usage.Measure(Resource::kMemory, *mebibytes * kMebibyte);

  const std::optional<double> threads = node.machine.capacity.Get(Resource::kCpu);
  const double vcores = node.capacity.OrZero(Resource::kCpu);
  if (!threads || vcores <= 0 || container_vcores < 0) return;
  const double used = container_vcores * std::max(1.0, *threads / vcores);
  node.usage.used.Set(Resource::kCpu, used);
  // YARN's own figure misses short-lived processes, so only the whole machine's CPU time bounds use.
  const double machine = node.machine.used.OrZero(Resource::kCpu) * CoresPerThread(vcores, *threads);
  node.usage.at_most.Set(Resource::kCpu, std::max(used, machine));
}

}  // namespace

Node ReadNode(const Json& record, std::string_view scheme, std::optional<double> last_threads) {
  const std::string_view id = record["id"].String();
  Node node{.name = std::string(record["nodeHostName"].StringOr(id.substr(0, id.rfind(':')))),
            .worker = std::string(id),
            .state = Lower(record["state"].String()),
            .rack = std::string(record["rack"].StringOr()),
            .version = std::string(record["version"].StringOr()),
            .reason = std::string(Trim(record["healthReport"].StringOr()))};
  const std::string_view address = record["nodeHTTPAddress"].StringOr();
  std::string url = fmt::format("{}://{}", scheme, address);
  if (address.find_first_of("/?#") == std::string_view::npos && IsSafeLink(url)) node.url = std::move(url);
  if (const double checked = record["lastHealthUpdate"].OptionalNumber().value_or(0); checked > 0) {
    node.last_report_timestamp_seconds = checked / 1000;
  }
  ReadLabelsAndTags(record, node);
  node.schedulable = node.state == "running";
  node.healthy = node.state == "running" || node.state == "decommissioning";
  // The others keep their last capacity and readings, but the scheduler no longer counts them.
  if (!*node.healthy) return node;

  node.virtual_cores = true;
  node.usage.basis = UsageBasis::kScheduler;
  ReadAllocated(record, node);
  ReadMachine(record, last_threads, node.machine);
  ReadContainerUse(record["resourceUtilization"], node);
  return node;
}

}  // namespace exporter::yarn
