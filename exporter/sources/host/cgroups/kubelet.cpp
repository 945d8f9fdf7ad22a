#include "sources/host/cgroups/kubelet.h"

#include <cmath>
#include <set>

#include "io/error.h"
#include "io/json.h"
#include "sources/host/kernel_text.h"

namespace exporter::host {
namespace {

bool IsGpuResource(std::string_view name) {
  return name.starts_with("nvidia.com/gpu") || name.starts_with("nvidia.com/mig-") ||
         name.starts_with("amd.com/gpu");
}

// A GPU that is shared by time slicing is registered several times, as UUID::N.
std::string DeviceOf(std::string_view id) { return std::string(id.substr(0, id.find("::"))); }

// A list, or from Kubernetes 1.20 a list for each NUMA node.
std::vector<std::string> DevicesIn(const Json& ids) {
  std::vector<std::string> devices;
  for (const Json each : ids.IsObject() ? ids.Members() : ids.Items()) {
    if (each.IsString()) {
      devices.push_back(DeviceOf(each.String()));
    } else {
      for (const Json id : each.Items()) devices.push_back(DeviceOf(id.String()));
    }
  }
  return devices;
}

// The kubelet writes shares = millicores x 1024 / 1000, and on v2 weight = 1 + (shares - 2) x 9999 / 262142,
// both rounded down. Up to 27 requests give one weight; the lowest is taken, so that no idle CPU is made up.
std::optional<double> CpuRequest(const Cgroup& cgroup) {
  constexpr double kLeastShares = 2;
  std::optional<double> shares = cgroup.CpuShares();
  if (const auto weight = cgroup.CpuWeight(); !shares && weight >= 1) {
    shares = kLeastShares + std::ceil((*weight - 1) * 262142 / 9999);
  }
  if (!shares) return std::nullopt;
  return *shares <= kLeastShares ? 0 : std::ceil(*shares * 1000 / 1024) / 1000;
}

template <typename Content>
Content ReadCheckpoint(const std::string& path, Content (*parse)(std::string_view)) {
  try {
    return parse(ReadFile(path));
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

PodCores ParseCpuManagerState(std::string_view json) {
  const JsonDocument state(json);
  PodCores cores;
  if (state["policyName"].StringOr() != "static") return cores;
  for (const Json pod : state["entries"].Members()) {
    std::string list;  // An init container's cores are used again by the others.
    for (const Json container : pod.Members()) list.append(container.String()).append(",");
    cores.emplace(pod.key(), ParseCpuList(list));
  }
  return cores;
}

std::optional<PodGpus> ParseDeviceCheckpoint(std::string_view json) {
  const JsonDocument checkpoint(json);
  std::map<std::string, double> replicas;
  for (const Json resource : checkpoint["Data"]["RegisteredDevices"].Members()) {
    if (!IsGpuResource(resource.key())) continue;
    for (const std::string& device : DevicesIn(resource)) ++replicas[device];
  }
  if (replicas.empty()) return std::nullopt;

  std::map<std::string, std::set<std::string>> devices_by_pod;
  for (const Json entry : checkpoint["Data"]["PodDeviceEntries"].Items()) {
    if (!IsGpuResource(entry["ResourceName"].String())) continue;
    const std::vector<std::string> devices = DevicesIn(entry["DeviceIDs"]);
    devices_by_pod[std::string(entry["PodUID"].String())].insert(devices.begin(), devices.end());
  }
  PodGpus gpus;
  for (const auto& [pod, devices] : devices_by_pod) {
    for (const std::string& device : devices) {
      gpus[pod].push_back({.name = device, .share = 1 / std::max(1.0, replicas[device])});
    }
  }
  return gpus;
}

Kubelet::Kubelet(const std::string& folder)
    : cores_(ReadCheckpoint(folder + "/cpu_manager_state", ParseCpuManagerState)),
      gpus_(ReadCheckpoint(folder + "/device-plugins/kubelet_internal_checkpoint", ParseDeviceCheckpoint)) {}

void Kubelet::Describe(Tenant& pod, const CgroupSite& site, const Cgroup& cgroup) const {
  pod.allocated.Set(Resource::kCpu, CpuRequest(cgroup));
  const std::string_view parent = std::string_view(site.parent).substr(site.parent.rfind('/') + 1);
  if (parent.ends_with("kubepods") || parent.ends_with("kubepods.slice")) {
    // A Guaranteed pod, which has no folder for its class, requests exactly its limits.
    pod.allocated.Set(Resource::kMemory, pod.limit.Get(Resource::kMemory));
    if (const auto quota = pod.limit.Get(Resource::kCpu)) pod.allocated.Set(Resource::kCpu, quota);
  }
  if (const auto held = cores_.find(pod.id.allocation); held != cores_.end()) pod.cores = held->second;
  if (!gpus_) return;
  const auto held = gpus_->find(pod.id.allocation);
  pod.gpu_claims = held != gpus_->end() ? held->second : std::vector<GpuClaim>();
}

}  // namespace exporter::host
