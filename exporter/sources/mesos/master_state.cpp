#include "sources/mesos/master_state.h"

#include <utility>

#include "io/error.h"

namespace exporter::mesos {
namespace {

void RequireLeadingMaster(const Json& state, const std::string& url) {
  const std::string_view pid = state.IsObject() ? state["pid"].StringOr() : "";
  if (pid.starts_with("slave(")) {
    throw Error(Reason::kParse, url + " is a Mesos agent, not a master",
                "Put the masters in `urls`; their usual port is 5050.");
  }
  if (pid.empty() || !state["slaves"].IsArray() || !state["frameworks"].IsArray()) {
    throw Error(Reason::kParse,
                url + " is not the state of a Mesos master: it lacks pid, slaves or frameworks");
  }
  // Before 1.0, and just after losing an election, a standby answers with its own empty view.
  if (state["leader"].StringOr() != pid) throw Error(Reason::kStandby, url + " is a standby");
}

}  // namespace

std::vector<JsonList> MasterStateReader::Lists() {
  Snapshot& snapshot = state_.snapshot;
  const auto add_agent = [this](const Json& agent) {
    AddNode(ReadAgent(agent), EndpointOf(agent["pid"].StringOr()));
  };
  const auto add_recovered = [this](const Json& agent) { AddNode(ReadRecoveredAgent(agent), std::nullopt); };
  const auto add_task = [this](const Json& task) { framework_.AddTask(task); };
  const auto skip_task = [this] {
    framework_.tasks_skipped = true;
    state_.snapshot.skipped.Add("task");
  };
  const auto add_executor = [this](const Json& executor) { framework_.AddExecutor(executor); };
  const auto add_offer = [this](const Json& offer) { framework_.AddOffer(offer); };
  const auto add_framework = [this](const Json& framework) {
    framework_.Complete(framework);
    state_.frameworks.push_back(std::exchange(framework_, {}));
  };
  const auto skip_framework = [this] {
    framework_ = {};
    state_.snapshot.skipped.Add("job");
  };
  return {
      {"slaves", add_agent, CountSkipped(snapshot, "node")},
      {"recovered_slaves", add_recovered, CountSkipped(snapshot, "node")},
      {"frameworks", add_framework, skip_framework},
      {"frameworks.tasks", add_task, skip_task},
      {"frameworks.unreachable_tasks", add_task, skip_task},
      {"frameworks.executors", add_executor, CountSkipped(snapshot, "allocation")},
      {"frameworks.offers", add_offer, CountSkipped(snapshot, "offer")},
      {"frameworks.completed_tasks", nullptr, nullptr},
      {"completed_frameworks", nullptr, nullptr},
      {"orphan_tasks", nullptr, nullptr},
  };
}

MasterState MasterStateReader::Finish(const JsonDocument& rest, const std::string& url) && {
  RequireLeadingMaster(rest.root(), url);
  state_.snapshot.version = rest["version"].StringOr();
  return std::move(state_);
}

void MasterStateReader::AddNode(Node node, std::optional<Endpoint> endpoint) {
  state_.snapshot.nodes.push_back(std::move(node));
  state_.endpoints.push_back(std::move(endpoint));
}

}  // namespace exporter::mesos
