#include "sources/slurm/job_list.h"

#include <algorithm>

namespace exporter::slurm {

JobList::JobList(const std::vector<Node>& nodes, const std::vector<double>& cpus_per_core) {
  places_.reserve(nodes.size());
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    node_indexes_.emplace(nodes[i].name, i);
    places_.push_back(
        {.cpus_per_core = cpus_per_core[i], .busy = nodes[i].allocated.OrZero(Resource::kCpu) > 0});
  }
}

void JobList::Add(JobRecord record) {
  for (const Share& share : record.shares) {
    if (Place* place = Find(share.node)) place->has_listed_job = true;
  }
  if (record.phase == Phase::kOver) return;
  if (record.phase == Phase::kRunning || record.phase == Phase::kSuspended) {
    PlaceShares(record);
    if (record.array.id != 0) ++started_tasks_[record.array.id];
  } else if (record.phase == Phase::kRunnable && record.array.id != 0) {
    waiting_arrays_.push_back({jobs_.size(), record.array});
  }
  jobs_.push_back(std::move(record.job));
}

void JobList::MoveInto(Snapshot& snapshot) {
  MultiplyArrays();
  snapshot.jobs = std::move(jobs_);
  for (std::size_t i = 0; i < places_.size(); ++i) {
    Node& node = snapshot.nodes[i];
    node.allocations = std::move(places_[i].allocations);
    // The start time of such a job does not tell whether the load has caught up with it.
    if (places_[i].has_resumed_job) node.load_average.reset();
  }
}

bool JobList::MissesMostBusyNodes() const {
  const auto missed = [](const Place& place) { return place.busy && !place.has_listed_job; };
  return 2 * std::ranges::count_if(places_, missed) > std::ranges::count_if(places_, &Place::busy);
}

JobList::Place* JobList::Find(std::string_view node) {
  const auto found = node_indexes_.find(node);
  return found == node_indexes_.end() ? nullptr : &places_[found->second];
}

// Where Slurm hands out single threads, whole cores add up to more than the job has. Which node has the
// excess is not told, so it comes off each: too small a share can only understate idleness.
void JobList::CountCpusFromCores(JobRecord& record) {
  const auto whole_cores = [this](const Share& share) {
    const Place* place = Find(share.node);
    return share.cores * (place != nullptr ? place->cpus_per_core : 1);
  };
  double excess = -record.job.allocated.OrZero(Resource::kCpu);
  for (const Share& share : record.shares) excess += whole_cores(share);
  for (Share& share : record.shares) {
    share.allocated.Set(Resource::kCpu, std::max(share.cores, whole_cores(share) - std::max(0.0, excess)));
  }
}

void JobList::PlaceShares(JobRecord& record) {
  if (!record.shares.empty() && !record.shares.front().allocated.Has(Resource::kCpu))
    CountCpusFromCores(record);
  for (Share& share : record.shares) {
    Place* place = Find(share.node);
    if (place == nullptr) continue;
    if (record.phase == Phase::kSuspended) share.allocated.Set(Resource::kCpu, 0);
    place->has_resumed_job |= record.resumed;
    place->allocations.push_back(
        {.id = record.job.id, .job_id = record.job.id, .allocated = std::move(share.allocated)});
  }
}

// Tasks beyond an array's limit could not start however much were free.
void JobList::MultiplyArrays() {
  for (const auto& [job_index, array] : waiting_arrays_) {
    double& started = started_tasks_[array.id];
    const double room = array.most_at_once > 0 ? std::max(0.0, array.most_at_once - started) : array.tasks;
    const double runnable = std::min(array.tasks, room);
    started += runnable;
    Resources pending;
    if (runnable > 0) pending.Add(jobs_[job_index].pending, runnable);
    jobs_[job_index].pending = std::move(pending);
  }
}

}  // namespace exporter::slurm
