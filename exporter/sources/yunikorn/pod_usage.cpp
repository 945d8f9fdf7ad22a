#include "sources/yunikorn/pod_usage.h"

#include <cmath>

#include "sources/yunikorn/kubernetes_text.h"

namespace exporter::yunikorn {
namespace {

// Three of metrics-server's default windows.
constexpr double kMaxReadingAgeSeconds = 180;

std::string PodKey(std::string_view name_space, std::string_view name) {
  return std::string(name_space).append("/").append(name);
}

}  // namespace

Amounts ReadUsage(const Json& usage) {
  Amounts used;
  used.Set(Resource::kCpu, ParseQuantity(usage["cpu"].String()));
  used.Set(Resource::kMemory, ParseQuantity(usage["memory"].String()));
  return used;
}

bool IsFresh(const Json& item, double now_seconds) {
  return std::abs(now_seconds - ParseTimestampSeconds(item["timestamp"].String())) < kMaxReadingAgeSeconds;
}

void PodUsage::StartPoll() {
  std::erase_if(last_readings_, [this](const auto& entry) { return !pods_.contains(entry.first); });
  pods_.clear();
}

void PodUsage::Expect(const Allocation& pod, std::optional<double> since_seconds) {
  const auto [entry, is_new] = pods_.try_emplace(PodKey(pod.name_space, pod.name), Pod{since_seconds});
  if (!is_new) entry->second.since_seconds.reset();
}

void PodUsage::Read(const Json& item, double now_seconds) {
  const std::string key = PodKey(item["metadata"]["namespace"].String(), item["metadata"]["name"].String());
  const auto found = pods_.find(key);
  if (found == pods_.end() || !IsFresh(item, now_seconds)) return;
  Pod& pod = found->second;

  // A reading that began before the pod did is of its predecessor in a StatefulSet.
  const double end_seconds = ParseTimestampSeconds(item["timestamp"].String());
  const double start_seconds = end_seconds - ParseWindowSeconds(item["window"].String());
  if (!pod.since_seconds || start_seconds < *pod.since_seconds) return;

  Amounts used;
  std::size_t containers = 0;
  for (const Json container : item["containers"].Items()) {
    used.Add(ReadUsage(container["usage"]));
    ++containers;
  }
  if (!LacksContainer(key, end_seconds, containers)) pod.used = used;
}

// metrics-server silently leaves out a container whose sample was bad, which would make the pod look idle.
// So a reading with fewer containers than the one before is passed over, for as long as it is served.
bool PodUsage::LacksContainer(const std::string& key, double timestamp_seconds, std::size_t containers) {
  if (containers < 2 && !last_readings_.contains(key)) return false;
  LastReading& last = last_readings_[key];
  if (timestamp_seconds != last.timestamp_seconds) {
    last = {timestamp_seconds, containers, containers < last.containers};
  }
  return last.lacks_container;
}

void PodUsage::Apply(std::vector<Node>& nodes) const {
  for (Node& node : nodes) {
    for (Allocation& pod : node.allocations) {
      const Amounts& used = pods_.at(PodKey(pod.name_space, pod.name)).used;
      if (used.Empty()) continue;
      pod.details.Edit().usage = {.used = used, .at_most = used, .basis = UsageBasis::kMetricsApi};
    }
  }
}

}  // namespace exporter::yunikorn
