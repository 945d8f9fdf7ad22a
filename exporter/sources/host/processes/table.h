#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "sources/host/processes/stat.h"

namespace exporter::host {

// The host's processes. One that has been known for a while is not read again, so that thousands of
// bystanders cost little more than listing /proc.
class ProcessTable {
 public:
  struct Process {
    ProcessStat stat;  // As last read.
    std::optional<Environment> environment;
  };

  // Returns the processes that are new, or young enough to have just become a job's, oldest first.
  std::vector<const Process*> Scan(Procfs& procfs);

  // Null if there is no such process.
  const Process* Find(int pid) const;
  // False if the last scan may have missed processes, as under `hidepid`.
  bool complete() const { return complete_; }
  // Whether a scheduler's daemon runs whose environment, and so presumably its tasks', cannot be read.
  bool HasClosedWorker() const;

 private:
  struct Entry {
    Process process;
    std::uint64_t inode = 0;  // Of its folder. Another process under the same pid has another.
    Clock::time_point first_seen;
    std::uint64_t last_scan = 0;
    bool environment_read = false;
    bool settled = false;
  };

  bool Refresh(Entry& entry, int pid, const Procfs& procfs);
  static void ReadEnvironments(const std::vector<Entry*>& entries, Procfs& procfs);

  std::unordered_map<int, Entry> entries_;
  std::uint64_t scans_ = 0;
  bool complete_ = false;
};

}  // namespace exporter::host
