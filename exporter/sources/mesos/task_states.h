#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "model/text.h"

namespace exporter::mesos {

inline constexpr auto kEndedStates = std::to_array<std::string_view>(
    {"finished", "failed", "killed", "error", "lost", "dropped", "gone", "gone_by_operator"});

// TASK_RUNNING is `running`.
inline std::string TaskStateName(std::string_view state) {
  constexpr std::string_view kPrefix = "TASK_";
  return Lower(state.starts_with(kPrefix) ? state.substr(kPrefix.size()) : state);
}

inline bool HasEnded(std::string_view state) {
  return std::find(kEndedStates.begin(), kEndedStates.end(), state) != kEndedStates.end();
}

// Of a task that has not ended: one whose agent is out of reach holds nothing.
inline bool HoldsResources(std::string_view state) { return state != "unreachable" && state != "unknown"; }

}  // namespace exporter::mesos
