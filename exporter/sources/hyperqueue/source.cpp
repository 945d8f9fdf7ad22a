#include "sources/hyperqueue/source.h"

#include <cstdlib>

#include "sources/hyperqueue/client.h"
#include "sources/hyperqueue/details.h"
#include "sources/hyperqueue/listener.h"
#include "sources/hyperqueue/translate.h"

namespace exporter::hyperqueue {
namespace {

// For descriptions of jobs in one poll. The server has one thread, and schedules nothing while it answers.
constexpr Duration kDetailBudget = std::chrono::seconds(1);

// All that belongs to one run of the server. The next has another port and key, and may use the same ids.
class Session {
 public:
  Session(const Access& access, const Deadline& deadline)
      : version_(access.version), client_(access), listener_(access, deadline) {
    const std::vector<Worker> workers = client_.Workers(deadline);
    listener_.WaitForLoads(workers, deadline.Share(2));
  }

  Snapshot Poll(Duration detail_budget, const Deadline& deadline) {
    State state{.now_seconds = UnixSeconds(), .workers = client_.Workers(deadline)};
    state.readings = listener_.Collect(state.workers);
    state.jobs = client_.ActiveJobs(deadline);  // After the readings, so that it has every job in them.
    details_.Update(client_, state.jobs, std::min(detail_budget, deadline.Left() / 2), deadline);
    state.details = details_.Known();
    Snapshot snapshot = ToSnapshot(state);
    snapshot.version = version_.substr(version_.starts_with('v') ? 1 : 0);
    snapshot.parts.push_back({"tasks", details_.Failure()});
    return snapshot;
  }

 private:
  std::string version_;
  Client client_;
  Listener listener_;
  JobDetails details_;
};

// Where `hq` looks.
std::string ServerDirOf(const Section& settings) {
  if (auto given = settings.Path("server_dir")) return *given;
  if (const char* folder = std::getenv("HQ_SERVER_DIR"); folder != nullptr && *folder != '\0') return folder;
  if (const char* home = std::getenv("HOME")) return std::string(home) + "/.hq-server";
  settings.Fail("server_dir", "is needed, because neither HQ_SERVER_DIR nor HOME is set");
}

class HyperQueueSource : public Source {
 public:
  HyperQueueSource(const Section& settings, const SourceOptions& options)
      : server_dir_(ServerDirOf(settings)),
        protocol_(settings.Choice("protocol", Protocols())),
        detail_budget_(options.one_shot ? options.timeout : kDetailBudget) {}

  Snapshot Poll(const Deadline& deadline) override {
    try {
      if (!session_) session_.emplace(ReadAccess(server_dir_, protocol_), deadline);
      return session_->Poll(detail_budget_, deadline);
    } catch (const std::exception&) {
      session_.reset();
      throw;
    }
  }

 private:
  std::string server_dir_;
  std::optional<std::string> protocol_;
  Duration detail_budget_;
  std::optional<Session> session_;
};

}  // namespace

SourceType Type() {
  return {.name = "hyperqueue",
          .keys = {"server_dir", "protocol"},
          .address_key = "server_dir",
          .host_scheduler = "hyperqueue",
          .make = [](const Section& settings, const SourceOptions& options) -> std::unique_ptr<Source> {
            return std::make_unique<HyperQueueSource>(settings, options);
          }};
}

}  // namespace exporter::hyperqueue
