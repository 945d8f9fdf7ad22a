#pragma once

// The master's /state, read as it arrives.

#include <optional>
#include <string>
#include <vector>

#include "io/json_stream.h"
#include "model/snapshot.h"
#include "sources/mesos/agents.h"
#include "sources/mesos/frameworks.h"

namespace exporter::mesos {

struct MasterState {
  Snapshot snapshot;                               // The version, the nodes and what was skipped.
  std::vector<std::optional<Endpoint>> endpoints;  // One for each node.
  std::vector<Framework> frameworks;
};

// For one reply.
class MasterStateReader {
 public:
  // They refer to this reader.
  std::vector<JsonList> Lists();
  // Takes what was left of the reply from `url`. Throws Error unless it came from a leading master.
  MasterState Finish(const JsonDocument& rest, const std::string& url) &&;

 private:
  void AddNode(Node node, std::optional<Endpoint> endpoint);

  MasterState state_;
  Framework framework_;  // The one now arriving.
};

}  // namespace exporter::mesos
