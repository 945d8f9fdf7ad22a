#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "model/snapshot.h"

namespace exporter::host {

// One CPU's running totals, in clock ticks.
struct CoreTicks {
  double busy = 0;
  double idle = 0;
  double stolen = 0;
};

// Every online CPU by its number, with no ticks where its row is unreadable.
using CoreTable = std::map<int, std::optional<CoreTicks>>;

// Empty unless the list of CPUs is whole.
CoreTable ParseProcStat(std::string_view text);

// Turns successive readings of /proc/stat into utilization.
class CoreMeter {
 public:
  explicit CoreMeter(std::string path) : path_(std::move(path)) {}

  // Sets the node's cores and its machine's CPU. Throws Error.
  void Read(Node& node);

 private:
  std::string path_;
  CoreTable last_;
};

// Sets the machine's memory from /proc/meminfo. Throws Error.
void ReadMemory(const std::string& path, Machine& machine);

}  // namespace exporter::host
