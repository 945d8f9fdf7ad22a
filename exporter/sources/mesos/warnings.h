#pragma once

// Set-ups that leave figures out without any request failing.

#include <vector>

#include "model/snapshot.h"
#include "sources/mesos/agent_reading.h"
#include "sources/mesos/master_state.h"

namespace exporter::mesos {

// An ACL drops frameworks from the reply in silence, but the agents' totals still include them.
bool HasHiddenFrameworks(const MasterState& state);

// For a snapshot whose frameworks have been placed.
void AddWarnings(const std::vector<const AgentReading*>& readings, Snapshot& snapshot);

}  // namespace exporter::mesos
