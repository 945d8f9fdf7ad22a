#pragma once

#include <map>
#include <string>
#include <vector>

#include "sources/host/cgroups/slurm_job.h"
#include "sources/host/cgroups/survey.h"

namespace exporter::host {

struct CgroupFindings {
  std::vector<Tenant> tenants;
  bool has_slurm = false;  // With or without jobs.
};

// Reads the tenants that have a cgroup.
class CgroupReader {
 public:
  CgroupReader(std::string root, std::string kubelet_folder)
      : root_(std::move(root)), kubelet_folder_(std::move(kubelet_folder)) {}

  // `threads` and `with_gpus` describe the machine. Doubtful set-ups are added to `warnings`. Throws Error.
  CgroupFindings Read(std::size_t threads, bool with_gpus, Procfs& procfs, std::vector<Problem>& warnings);

 private:
  std::string root_;
  std::string kubelet_folder_;
  std::map<std::string, SlurmJob> slurm_jobs_;  // By name and origin.
};

}  // namespace exporter::host
