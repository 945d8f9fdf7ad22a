#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sources/host/procfs.h"

namespace exporter::host {

// One process for good, since a pid alone is used again. Older ones sort first, so parents before children.
struct ProcessId {
  std::uint64_t start_ticks = 0;
  int pid = 0;
  auto operator<=>(const ProcessId&) const = default;  // NOLINT(modernize-use-nullptr): a false finding.
};

// From /proc/PID/stat.
struct ProcessStat {
  ProcessId id;
  std::string command;
  int parent = 0;
  int session = 0;
  bool kernel_thread = false;
  bool ignores_children = false;  // The kernel then discards the CPU time of those that exit.
  double own_ticks = 0;
  double reaped_ticks = 0;  // Of the children that it has waited for, and of theirs.
  double resident_pages = 0;
  std::uint64_t environment_end = 0;  // An address, which `exec` changes.
};

std::optional<ProcessStat> ParseProcessStat(std::string_view text);

struct StatReading {
  bool gone = false;  // Otherwise, without `stat`, the process may be there but cannot be read.
  std::optional<ProcessStat> stat;
};

StatReading ReadProcessStat(const Procfs& procfs, int pid);

}  // namespace exporter::host
