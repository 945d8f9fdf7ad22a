#pragma once

// Set-ups that leave figures out without any request failing.

#include <vector>

#include "model/snapshot.h"
#include "sources/mesos/agent_reading.h"

namespace exporter::mesos {

// For a snapshot whose frameworks have been placed.
void AddWarnings(const std::vector<const AgentReading*>& readings, Snapshot& snapshot);

}  // namespace exporter::mesos
