#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "sources/host/processes/markers.h"
#include "sources/host/processes/tree.h"

namespace exporter::host {

// Reads the tenants that are known by the environment of their processes.
class ProcessReader {
 public:
  // Doubtful set-ups are added to `warnings`.
  std::vector<Tenant> Read(Procfs& procfs, std::vector<Problem>& warnings);

 private:
  // One scheduler's trees. A process can be in one of each, where one scheduler runs under another.
  struct Forest {
    Marker marker = nullptr;
    std::map<std::string, ProcessTree> trees;
  };

  void Adopt(Forest& forest, const std::vector<const ProcessTable::Process*>& processes,
             Procfs& procfs) const;

  ProcessTable table_;
  std::array<Forest, 2> forests_{Forest{.marker = YarnContainerOf}, Forest{.marker = HyperQueueTaskOf}};
};

}  // namespace exporter::host
