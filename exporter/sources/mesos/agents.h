#pragma once

// An agent as the master lists it.

#include <optional>
#include <string>
#include <string_view>

#include "io/json.h"
#include "model/snapshot.h"

namespace exporter::mesos {

// Where an agent listens.
struct Endpoint {
  std::string address;
  int port = 0;
};

// From an entry of `slaves`.
Node ReadAgent(const Json& agent);

// From an entry of `recovered_slaves`: an agent that has not come back since a failover.
Node ReadRecoveredAgent(const Json& agent);

// From a process id such as `slave(1)@10.0.0.7:5051`; nothing unless it ends in a plain host and a port.
std::optional<Endpoint> EndpointOf(std::string_view pid);

}  // namespace exporter::mesos
