#include "sources/yarn/source.h"

#include <unordered_map>
#include <unordered_set>

#include "sources/hadoop/resource_manager.h"
#include "sources/worker_rounds.h"
#include "sources/yarn/applications.h"
#include "sources/yarn/containers.h"
#include "sources/yarn/nodes.h"
#include "sources/yarn/queues.h"
#include "sources/yarn/warnings.h"

namespace exporter::yarn {
namespace {

// From the queues where they say, because no ACL hides those, and the Fair scheduler's applications do not.
Resources PendingOf(const Snapshot& snapshot) {
  Resources pending;
  for (const Queue& queue : snapshot.queues) {
    if (queue.parent.empty()) pending.Add(queue.pending);
  }
  if (!pending.Empty()) return pending;
  for (const Job& job : snapshot.jobs) pending.Add(job.pending);
  return pending;
}

class YarnSource : public Source {
 public:
  YarnSource(const Section& settings, const SourceOptions& options)
      : manager_(settings), one_shot_(options.one_shot) {
    const Section workers = settings.Child("workers");
    const std::optional<RoundSettings> rounds =
        ReadRoundSettings(workers, "workers", options, {"scheme", "user_name"});
    worker_scheme_ = workers.Choice("scheme", {"http", "https"});
    const std::string path = hadoop::AsUser("/ws/v1/node/containers", workers.Text("user_name").value_or(""));
    if (!rounds) return;
    node_managers_.emplace(*rounds, std::vector{path},
                           [](const Worker&, const std::vector<Json>& replies, const Containers*) {
                             return ReadContainers(replies[0]);
                           });
  }

  Snapshot Poll(const Deadline& deadline) override {
    Snapshot snapshot;
    snapshot.version = manager_.ChooseActive(deadline);
    ReadNodes(snapshot, deadline);
    // Half the time at most, so that a hanging queue list cannot cost the applications too.
    ReadPart(snapshot, "queues", [&] { ReadQueues(snapshot, deadline.Share(2)); });
    ReadPart(snapshot, "jobs", [&] { ReadJobs(snapshot, deadline); });
    ExpandQueueNames(snapshot);
    snapshot.totals.pending = PendingOf(snapshot);
    AddWarnings(snapshot);
    if (node_managers_) AddAllocations(snapshot, deadline);
    return snapshot;
  }

  Duration WarmUp() const override {
    return node_managers_ && !one_shot_ ? std::chrono::seconds(2) : Duration();
  }

 private:
  void ReadNodes(Snapshot& snapshot, const Deadline& deadline) {
    const std::string scheme =
        worker_scheme_.value_or(manager_.active_url().starts_with("https") ? "https" : "http");
    std::unordered_map<std::string, double> threads;
    const auto read = [&](const Json& record) {
      const auto last = threads_by_worker_.find(std::string(record["id"].String()));
      Node node = ReadNode(record, scheme,
                           last == threads_by_worker_.end() ? std::nullopt : std::optional(last->second));
      if (const auto count = node.machine.capacity.Get(Resource::kCpu)) threads.emplace(node.worker, *count);
      snapshot.nodes.push_back(std::move(node));
    };
    manager_.GetList("nodes", deadline, {"nodes.node", read, CountSkipped(snapshot, "node")});
    threads_by_worker_ = std::move(threads);
  }

  void ReadQueues(Snapshot& snapshot, const Deadline& deadline) {
    QueueTree tree;
    tree.Finish(manager_.Get("scheduler", deadline, tree.Lists()).root(), snapshot);
  }

  void ReadJobs(Snapshot& snapshot, const Deadline& deadline) {
    std::vector<Job> jobs;
    const auto read = [&](const Json& app) {
      if (std::optional<Job> job = ReadJob(app)) jobs.push_back(std::move(*job));
    };
    manager_.GetList(kActiveApplications, deadline, {"apps.app", read, CountSkipped(snapshot, "job")});
    snapshot.jobs = std::move(jobs);
  }

  void AddAllocations(Snapshot& snapshot, const Deadline& deadline) {
    std::vector<Worker> workers;
    for (const Node& node : snapshot.nodes) {
      if (*node.healthy && !node.url.empty()) workers.push_back({node.worker, node.url});
    }
    const auto readings = node_managers_->Update(std::move(workers), snapshot, deadline);
    std::unordered_set<std::string_view> active;
    for (const Job& job : snapshot.jobs) active.insert(job.id);
    const bool jobs_known = !snapshot.PartFailed("jobs");

    for (Node& node : snapshot.nodes) {
      // A NodeManager that was killed stays RUNNING, on its last figures, for ten minutes.
      if (readings.Silent(node.worker)) {
        node.usage = {};
        node.machine = {};
      }
      const Containers* containers = readings.Find(node.worker);
      if (containers == nullptr) continue;
      if (containers->skipped > 0) snapshot.skipped.Add("allocation", containers->skipped);
      for (const Allocation& allocation : containers->allocations) {
        if (jobs_known && !active.contains(allocation.job_id)) continue;
        // YARN has no safe figure per container, but none can have used more than all of them did.
        Usage& usage = node.allocations.emplace_back(allocation).details.Edit().usage;
        usage.at_most = node.usage.at_most;
        if (!usage.at_most.Empty()) usage.basis = UsageBasis::kScheduler;
      }
    }
  }

  hadoop::ResourceManager manager_;
  bool one_shot_;
  std::optional<std::string> worker_scheme_;
  std::unordered_map<std::string, double> threads_by_worker_;
  std::optional<WorkerRounds<Containers>> node_managers_;
};

}  // namespace

SourceType Type() {
  return {.name = "yarn",
          .keys = hadoop::ResourceManager::SettingsKeys({"workers"}),
          .address_key = "urls",
          .host_scheduler = "yarn",
          .make = [](const Section& settings, const SourceOptions& options) -> std::unique_ptr<Source> {
            return std::make_unique<YarnSource>(settings, options);
          }};
}

}  // namespace exporter::yarn
