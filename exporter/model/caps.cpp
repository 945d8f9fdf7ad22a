#include <algorithm>
#include <limits>
#include <tuple>
#include <unordered_map>

#include "model/finish.h"

namespace exporter {
namespace {

constexpr double kNeverStarted = std::numeric_limits<double>::max();

// Ids break ties, so that the same records are kept from poll to poll.
struct Candidate {
  double size = 0;
  double start = 0;
  const std::string* id = nullptr;
  const std::string* owner = nullptr;
  bool* omitted = nullptr;

  bool operator<(const Candidate& other) const {
    return std::tie(other.size, start, *id, *owner) < std::tie(size, other.start, *other.id, *other.owner);
  }
};

// The largest share of the cluster, which makes CPUs, memory and GPUs comparable.
double SizeOf(const Amounts& allocated, const Amounts& capacity) {
  double size = 0;
  for (const Resource resource : kResources) {
    size = std::max(size, allocated.OrZero(resource) / std::max(1.0, capacity.OrZero(resource)));
  }
  return size;
}

void OmitPast(std::size_t cap, std::vector<Candidate> candidates, std::string_view record,
              Snapshot& snapshot) {
  if (candidates.size() <= cap) return;
  const auto first_omitted = candidates.begin() + static_cast<std::ptrdiff_t>(cap);
  std::nth_element(candidates.begin(), first_omitted, candidates.end());
  std::for_each(first_omitted, candidates.end(), [](const Candidate& each) { *each.omitted = true; });
  snapshot.omitted.Add(record, static_cast<double>(candidates.size() - cap));
}

}  // namespace

void ApplyCaps(Snapshot& snapshot, const Caps& caps) {
  const Amounts& capacity = snapshot.totals.capacity;
  std::vector<Candidate> jobs;
  std::vector<Candidate> tasks;
  std::vector<Candidate> allocations;
  std::unordered_map<std::string_view, double> starts;
  for (Job& job : snapshot.jobs) {
    const double start = job.start_timestamp_seconds.value_or(kNeverStarted);
    if (job.start_timestamp_seconds) starts.emplace(job.id, start);
    jobs.push_back({SizeOf(job.allocated, capacity), start, &job.id, &job.user, &job.omitted});
    for (Task& task : job.tasks) {
      tasks.push_back({SizeOf(task.allocated, capacity), start, &task.id, &job.id, &task.omitted});
    }
  }
  for (Node& node : snapshot.nodes) {
    const std::string* owner = node.worker.empty() ? &node.name : &node.worker;
    for (Allocation& each : node.allocations) {
      const auto found = starts.find(each.job_id);
      const double start = found == starts.end() ? kNeverStarted : found->second;
      allocations.push_back({SizeOf(each.allocated, capacity), start, &each.id, owner, &each.omitted});
    }
  }
  OmitPast(caps.jobs, std::move(jobs), "job", snapshot);
  OmitPast(caps.tasks, std::move(tasks), "task", snapshot);
  OmitPast(caps.allocations, std::move(allocations), "allocation", snapshot);
}

}  // namespace exporter
