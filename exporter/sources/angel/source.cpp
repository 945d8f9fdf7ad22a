#include "sources/angel/source.h"

#include <algorithm>
#include <unordered_set>

#include "sources/angel/web_proxy.h"
#include "sources/hadoop/resource_manager.h"

namespace exporter::angel {
namespace {

constexpr std::string_view kRunningJobs = "apps?applicationTypes=ANGEL&states=RUNNING";

bool WasTurnedAway(const Visit& visit) {
  return visit.failure() && visit.failure()->reason() == Reason::kStatus;
}

// What jobs hold is left to the YARN source, or sums over sources would count it twice.
class AngelSource : public Source {
 public:
  explicit AngelSource(const Section& settings)
      : resource_manager_(settings), proxy_(WebProxy::FromSettings(settings)) {}

  Snapshot Poll(const Deadline& deadline) override {
    Snapshot snapshot;
    snapshot.jobs_only = true;
    snapshot.version = resource_manager_.ChooseActive(deadline);
    const auto read = [&](const Json& app) { snapshot.jobs.push_back(hadoop::ReadApplication(app)); };
    resource_manager_.GetList(kRunningJobs, deadline, {"apps.app", read, CountSkipped(snapshot, "job")});
    ReadPart(snapshot, "tasks", [&] { ReadTasks(snapshot, deadline); });
    return snapshot;
  }

 private:
  // Describes every job that can be read, and only then throws for the first that cannot.
  void ReadTasks(Snapshot& snapshot, const Deadline& deadline) {
    const std::vector<Visit> visits = proxy_.VisitAll(snapshot.jobs, deadline);
    for (std::size_t i = 0; i < visits.size(); ++i) {
      if (visits[i].failure()) continue;
      const Training& training = visits[i].training();
      training.Describe(snapshot.jobs[i]);
      if (training.progress.skipped > 0) snapshot.skipped.Add("task", training.progress.skipped);
    }

    // The proxy answers 302, 404 or 500 for a job that has ended since it was listed, which is no failure.
    std::unordered_set<std::string> running;
    if (std::any_of(visits.begin(), visits.end(), WasTurnedAway)) running = ReadRunningIds(deadline);
    for (std::size_t i = 0; i < visits.size(); ++i) {
      const bool ended = WasTurnedAway(visits[i]) && !running.contains(visits[i].application_id());
      if (visits[i].failure() && !ended) throw proxy_.Explain(snapshot.jobs[i], *visits[i].failure());
    }
  }

  std::unordered_set<std::string> ReadRunningIds(const Deadline& deadline) {
    std::unordered_set<std::string> ids;
    const auto read = [&ids](const Json& app) { ids.emplace(app["id"].String()); };
    resource_manager_.GetList(kRunningJobs, deadline, {"apps.app", read});
    return ids;
  }

  hadoop::ResourceManager resource_manager_;
  WebProxy proxy_;
};

std::unique_ptr<Source> Make(const Section& settings, const SourceOptions& /*options*/) {
  return std::make_unique<AngelSource>(settings);
}

}  // namespace

SourceType Type() {
  return {.name = "angel",
          .keys = hadoop::ResourceManager::SettingsKeys({"web_proxy"}),
          .address_key = "urls",
          .make = Make};
}

}  // namespace exporter::angel
