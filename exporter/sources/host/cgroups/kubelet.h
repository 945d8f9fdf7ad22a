#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sources/host/cgroups/survey.h"

namespace exporter::host {

// The cores and GPUs that the kubelet has set aside, by pod UID, from its checkpoint files.
using PodCores = std::map<std::string, std::vector<int>>;
using PodGpus = std::map<std::string, std::vector<GpuClaim>>;

// Both throw Error.
PodCores ParseCpuManagerState(std::string_view json);
// Nothing if no device plugin hands out GPUs.
std::optional<PodGpus> ParseDeviceCheckpoint(std::string_view json);

class Kubelet {
 public:
  // A file that is missing or unreadable leaves what it holds unknown.
  explicit Kubelet(const std::string& folder);

  // Sets what the pod holds.
  void Describe(Tenant& pod, const CgroupSite& site, const Cgroup& cgroup) const;

 private:
  PodCores cores_;
  std::optional<PodGpus> gpus_;
};

}  // namespace exporter::host
