#include "sources/mesos/agents.h"

#include <fmt/core.h>

#include <charconv>
#include <cstdint>

#include "io/url.h"
#include "model/text.h"
#include "sources/mesos/resource_objects.h"

namespace exporter::mesos {
namespace {

Node ReadIdentity(const Json& agent) {
  Node node;
  node.worker = agent["id"].String();
  node.name = agent["hostname"].String();
  for (const Json& value : agent["attributes"].Members()) {
    node.attributes.push_back(value.IsNumber() ? fmt::format("{}={}", value.key(), value.Number())
                                               : fmt::format("{}={}", value.key(), value.String()));
  }
  return node;
}

void ReadAgentState(const Json& agent, Node& node) {
  const bool active = agent["active"].BoolOr(true);
  const bool deactivated = agent["deactivated"].BoolOr(false);
  node.schedulable = active && !deactivated;
  // `active` is false both for a lost connection and by an operator's choice, which hides the former.
  if (!deactivated) node.healthy = active;

  if (const Json drain = agent["drain_info"]["state"]; drain.Present()) {
    node.state = Lower(drain.String());
  } else if (deactivated) {
    node.state = "deactivated";
  } else {
    node.state = active ? "active" : "disconnected";
  }
}

// A custom resource appears only while some of it is held. Releases before 0.23 omit the whole object.
Resources ReadShareOf(const Resources& capacity, const Json& object) {
  if (!object.Present()) return {};
  Resources share = ReadResources(object);
  for (const Resources::Other& custom : capacity.others()) share.Add(custom.name, custom.unit, 0);
  return share;
}

}  // namespace

Node ReadAgent(const Json& agent) {
  Node node = ReadIdentity(agent);
  ReadAgentState(agent, node);
  node.version = agent["version"].StringOr();
  node.start_timestamp_seconds = agent["registered_time"].OptionalNumber();

  const Json total = agent["resources"];
  const Json used = agent["used_resources"];
  node.capacity = ReadResources(total);
  node.allocated = ReadShareOf(node.capacity, used);
  node.offered = ReadShareOf(node.capacity, agent["offered_resources"]);
  node.opportunistic = ReadRevocable(used);
  node.opportunistic.FillZeros(ReadRevocable(total));
  for (const Json& reserved : agent["reserved_resources"].Members()) {
    node.reserved.push_back({std::string(reserved.key()), ReadResources(reserved)});
  }
  return node;
}

Node ReadRecoveredAgent(const Json& agent) {
  Node node = ReadIdentity(agent);
  node.state = "recovered";
  node.schedulable = false;
  return node;
}

std::optional<Endpoint> EndpointOf(std::string_view pid) {
  const std::size_t at = pid.find('@');
  const std::size_t colon = pid.rfind(':');
  if (at == std::string_view::npos || colon == std::string_view::npos || colon < at) return std::nullopt;

  const std::string_view address = pid.substr(at + 1, colon - at - 1);
  const std::string_view digits = pid.substr(colon + 1);
  std::uint16_t port = 0;
  const char* const end = digits.data() + digits.size();
  if (std::from_chars(digits.data(), end, port).ptr != end || port == 0 || !IsPlainHost(address)) {
    return std::nullopt;
  }
  return Endpoint{std::string(address), port};
}

}  // namespace exporter::mesos
