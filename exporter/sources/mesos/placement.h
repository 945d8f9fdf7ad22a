#pragma once

// Joins what the master lists by framework to what the agents measure by container.

#include <vector>

#include "model/snapshot.h"
#include "sources/mesos/agent_reading.h"
#include "sources/mesos/frameworks.h"

namespace exporter::mesos {

// Adds each framework to the snapshot as a job, and its executors and offers to their nodes.
// `readings` has an entry for each node, null where the agent gave none.
void PlaceFrameworks(std::vector<Framework> frameworks, const std::vector<const AgentReading*>& readings,
                     Snapshot& snapshot);

// Whether the agent holds more than its allocations add up to: a record was skipped, or hidden by an ACL.
bool HasUnlistedWork(const Node& node);

}  // namespace exporter::mesos
