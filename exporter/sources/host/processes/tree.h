#pragma once

#include <map>
#include <optional>

#include "sources/host/processes/table.h"
#include "sources/host/tenant.h"

namespace exporter::host {

// The processes of one container or task. Its CPU time is theirs plus that of the children they have
// waited for. Time that the kernel credits to anyone else is lost, so whenever some may have been, there
// is no reading.
class ProcessTree {
 public:
  // `tenant` is what the first process's environment says.
  ProcessTree(Tenant tenant, const ProcessStat& first, const Procfs& procfs);

  void Add(const ProcessStat& process) { members_.try_emplace(process.id, process); }
  const std::map<ProcessId, ProcessStat>& members() const { return members_; }

  // Drops the processes that have ended. Nothing once the task itself has, whatever it left running.
  std::optional<Tenant> Measure(const ProcessTable& table, const Procfs& procfs);

 private:
  struct Reading {
    std::map<ProcessId, ProcessStat> members;
    bool readable = true;
  };

  Reading ReadMembers(const Procfs& procfs) const;
  bool LostCpuTime(const Reading& reading) const;
  bool SeesAllWork(const ProcessTable& table) const;
  bool Outlived(const Procfs& procfs) const;

  Tenant tenant_;
  std::map<ProcessId, ProcessStat> members_;
  std::map<ProcessId, ProcessStat> measured_;  // The members at the last whole reading.
  ProcessId main_;                             // The oldest process that it has had.
  std::uint64_t blind_polls_ = 0;
  Clock::time_point doubtful_until_;
};

}  // namespace exporter::host
