#include "sources/mesos/source.h"

#include <fmt/core.h>

#include <optional>
#include <utility>

#include "io/url.h"
#include "settings/client.h"
#include "sources/mesos/masters.h"
#include "sources/mesos/placement.h"
#include "sources/mesos/roles.h"
#include "sources/mesos/task_states.h"
#include "sources/mesos/warnings.h"
#include "sources/worker_rounds.h"

namespace exporter::mesos {
namespace {

Counts ReadEndedTasks(const Json& metrics) {
  // The counters belong to one master process, and a standby's are its own.
  if (metrics["master/elected"].Number() != 1) throw Error(Reason::kStandby, "the master no longer leads");
  Counts ended;
  for (const std::string_view state : kEndedStates) {
    const std::string key = fmt::format("master/tasks_{}", state);
    if (const auto count = metrics[key].OptionalNumber()) ended.Add(state, *count);
  }
  return ended;
}

class MesosSource final : public Source {
 public:
  MesosSource(const Section& settings, const SourceOptions& options) : masters_(settings) {
    const Section workers = settings.Child("workers");
    std::optional<RoundSettings> rounds =
        ReadRoundSettings(workers, "workers", options, {"scheme", "address"});
    agent_scheme_ = workers.Choice("scheme", {"http", "https"});
    agents_by_hostname_ = workers.Choice("address", {"pid", "hostname"}) == "hostname";
    if (!rounds) return;
    agents_.emplace(std::move(*rounds), std::vector<std::string>{"/containers", "/state"},
                    [](const Worker& agent, const std::vector<Json>& replies, const AgentReading* previous) {
                      return ReadAgentReplies(agent.key, replies[0], replies[1], previous);
                    });
  }

  Snapshot Poll(const Deadline& deadline) override {
    MasterState state = masters_.ReadState(deadline);
    Snapshot& snapshot = state.snapshot;
    // Each side request gets a share of the time, so that one that hangs does not fail the next.
    ReadRoles(state, deadline.Share(3));
    ReadPart(snapshot, "tasks", [&] {
      snapshot.totals.ended_tasks =
          ReadEndedTasks(masters_.Get("/metrics/snapshot", deadline.Share(2)).root());
    });

    SetAgentUrls(state);
    std::optional<WorkerRounds<AgentReading>::Readings> round;
    if (agents_) round = agents_->Update(AgentsToAsk(snapshot), snapshot, deadline);
    std::vector<const AgentReading*> readings;
    for (const Node& node : snapshot.nodes) {
      const AgentReading* reading = readings.emplace_back(round ? round->Find(node.worker) : nullptr);
      if (reading != nullptr && reading->skipped > 0) snapshot.skipped.Add("container", reading->skipped);
    }

    PlaceFrameworks(std::move(state.frameworks), readings, snapshot);
    AddWarnings(readings, snapshot);
    return std::move(snapshot);
  }

  Duration WarmUp() const override { return std::chrono::seconds(agents_ ? 1 : 0); }

 private:
  void ReadRoles(MasterState& state, const Deadline& deadline) {
    RoleTree roles(state);
    ReadPart(state.snapshot, "queues", [&] {
      const JsonList list{"roles", [&](const Json& role) { roles.Add(role); },
                          CountSkipped(state.snapshot, "queue")};
      if (!masters_.Get("/roles", deadline, {list})["roles"].IsArray()) {
        throw Error(Reason::kParse, masters_.leader_url() + "/roles has no list of roles");
      }
    });
    state.snapshot.queues = roles.Queues();
  }

  void SetAgentUrls(MasterState& state) const {
    // The master does not say which scheme an agent speaks.
    const std::string scheme = agent_scheme_.value_or(ParseUrl(masters_.leader_url()).value().scheme);
    for (std::size_t index = 0; index < state.endpoints.size(); ++index) {
      Node& node = state.snapshot.nodes[index];
      const std::optional<Endpoint>& endpoint = state.endpoints[index];
      if (!endpoint || (agents_by_hostname_ && !IsPlainHost(node.name))) continue;
      node.url = fmt::format("{}://{}:{}", scheme,
                             HostInUrl(agents_by_hostname_ ? node.name : endpoint->address), endpoint->port);
    }
  }

  // Those that the master itself cannot reach are left alone.
  static std::vector<Worker> AgentsToAsk(Snapshot& snapshot) {
    std::vector<Worker> agents;
    for (const Node& node : snapshot.nodes) {
      if (node.state == "disconnected" || node.state == "recovered") continue;
      if (node.url.empty()) {
        snapshot.skipped.Add("node_address");
      } else {
        agents.push_back({node.worker, node.url});
      }
    }
    return agents;
  }

  Masters masters_;
  std::optional<std::string> agent_scheme_;
  bool agents_by_hostname_ = false;
  std::optional<WorkerRounds<AgentReading>> agents_;
};

}  // namespace

SourceType Type() {
  return {.name = "mesos",
          .keys = WithClientKeys({"urls", "workers"}),
          .address_key = "urls",
          .host_scheduler = "mesos",
          .make = [](const Section& settings, const SourceOptions& options) -> std::unique_ptr<Source> {
            return std::make_unique<MesosSource>(settings, options);
          }};
}

}  // namespace exporter::mesos
