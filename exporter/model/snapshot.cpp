#include "model/snapshot.h"

#include <algorithm>

#include "model/text.h"

namespace exporter {

std::string_view NameOf(UsageBasis basis) {
  constexpr std::array<std::string_view, 7> kNames = {"",          "cgroup", "process", "metrics_api",
                                                      "scheduler", "cores",  "load"};
  return kNames[static_cast<std::size_t>(basis)];
}

void Counts::Add(std::string_view name, double count) {
  std::string clean(name);
  CleanText(clean);
  const auto found = std::ranges::find(entries_, clean, &Entry::name);
  if (found == entries_.end()) {
    entries_.push_back({std::move(clean), count});
  } else {
    found->count += count;
  }
}

double Counts::Get(std::string_view name) const {
  const auto found = std::ranges::find(entries_, name, &Entry::name);
  return found == entries_.end() ? 0 : found->count;
}

bool Snapshot::PartFailed(std::string_view name) const {
  return std::ranges::any_of(parts, [name](const Part& part) { return part.name == name && part.problem; });
}

Resources SumPending(const std::vector<Job>& jobs) {
  Resources sum = ZeroCpuAndMemory();
  for (const Job& job : jobs) sum.Add(job.pending);
  return sum;
}

}  // namespace exporter
