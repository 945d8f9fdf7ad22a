#pragma once

#include <map>
#include <optional>
#include <string>

#include "sources/host/cgroups/survey.h"
#include "sources/host/procfs.h"

namespace exporter::host {

// What only its processes can tell of a Slurm job. Kept between polls, since none of it changes.
class SlurmJob {
 public:
  // Looks for what is still unknown, then sets the tenant's id, owner and allocation.
  void Describe(Tenant& tenant, const CgroupSite& site, const Cgroup& cgroup, Procfs& procfs, bool with_gpus);

 private:
  void InspectStep(const Folder& step, bool has_script, Procfs& procfs, bool with_gpus);
  void Learn(const Environment& environment, bool has_script);

  std::optional<int> id_;
  std::optional<int> uid_;
  std::optional<std::map<std::string, GpuClaim>> gpus_;
  bool gpus_final_ = false;
};

}  // namespace exporter::host
