#include "sources/host/cgroups/cgroup.h"

#include <algorithm>

#include "sources/host/kernel_text.h"

namespace exporter::host {
namespace {

// A job may make cgroups of its own, to any depth.
constexpr int kMaxInnerDepth = 8;

std::optional<double> Ratio(std::optional<double> amount, std::optional<double> unit) {
  return amount && unit && *unit > 0 ? std::optional(*amount / *unit) : std::nullopt;
}

// v1 writes "no limit" as a number near 2^63.
std::optional<double> IfSet(std::optional<double> bytes) {
  return bytes && *bytes > 0 && *bytes < 0x1p62 ? bytes : std::nullopt;
}

bool HasNoProcess(const Folder& cgroup, int depth) {
  const auto pids = cgroup.Text("cgroup.procs");
  if (!pids || !pids->empty() || depth == kMaxInnerDepth) return false;
  const auto children = cgroup.Folders();
  return std::all_of(children.begin(), children.end(), [&](const Folder::Entry& child) {
    return HasNoProcess(Folder(cgroup, child.name), depth + 1);
  });
}

void AddFirstProcesses(const Folder& cgroup, int depth, std::vector<int>& pids) {
  const int pid = ParseId(cgroup.Line("cgroup.procs").value_or("")).value_or(0);
  if (pid > 0) pids.push_back(pid);
  if (depth == kMaxInnerDepth) return;
  for (const auto& child : cgroup.Folders()) AddFirstProcesses(Folder(cgroup, child.name), depth + 1, pids);
}

}  // namespace

std::vector<int> FirstProcesses(const Folder& cgroup) {
  std::vector<int> pids;
  AddFirstProcesses(cgroup, 0, pids);
  return pids;
}

const Folder& Cgroup::Main() const {
  for (const Hierarchy hierarchy :
       {Hierarchy::kCpuacct, Hierarchy::kUnified, Hierarchy::kMemory, Hierarchy::kCpuset, Hierarchy::kCpu}) {
    if (In(hierarchy)) return In(hierarchy);
  }
  return In(Hierarchy::kDevices);
}

bool Cgroup::Deserted(bool in_root_namespace) const {
  if (!Main()) return true;
  if (&Main() != &In(Hierarchy::kUnified)) return in_root_namespace && HasNoProcess(Main(), 0);
  return CountAfter(Main().Text("cgroup.events").value_or(""), "populated ") == 0;
}

std::optional<double> Cgroup::CpuSeconds() const {
  if (In(Hierarchy::kCpuacct)) return Ratio(In(Hierarchy::kCpuacct).Count("cpuacct.usage"), 1e9);
  return Ratio(CountAfter(In(Hierarchy::kUnified).Text("cpu.stat").value_or(""), "usage_usec "), 1e6);
}

std::optional<double> Cgroup::CpuQuota() const {
  if (const Folder& cpu = In(Hierarchy::kCpu)) {
    const auto quota = cpu.Count("cpu.cfs_quota_us");
    return quota ? Ratio(quota, cpu.Count("cpu.cfs_period_us")) : std::nullopt;
  }
  const std::string line = In(Hierarchy::kUnified).Line("cpu.max").value_or("");
  std::string_view words = line;
  const auto quota = ParseCount(TakeWord(words));
  return Ratio(quota, ParseCount(TakeWord(words)));
}

std::optional<double> Cgroup::CpuShares() const { return In(Hierarchy::kCpu).Count("cpu.shares"); }

std::optional<double> Cgroup::CpuWeight() const { return In(Hierarchy::kUnified).Count("cpu.weight"); }

std::vector<int> Cgroup::Cpus() const {
  const Folder& folder = In(In(Hierarchy::kCpuset) ? Hierarchy::kCpuset : Hierarchy::kUnified);
  return ParseCpuList(folder.Line("cpuset.cpus").value_or(""));
}

std::optional<double> Cgroup::MemoryCount(const char* v1_file, const char* unified_file) const {
  const Folder& v1 = In(Hierarchy::kMemory);
  return v1 ? v1.Count(v1_file) : In(Hierarchy::kUnified).Count(unified_file);
}

std::optional<double> Cgroup::WorkingSetBytes() const {
  const auto usage = MemoryCount("memory.usage_in_bytes", "memory.current");
  if (!usage) return std::nullopt;
  const bool v1 = static_cast<bool>(In(Hierarchy::kMemory));
  const std::string stat = In(v1 ? Hierarchy::kMemory : Hierarchy::kUnified).Text("memory.stat").value_or("");
  const auto cache = CountAfter(stat, v1 ? "total_inactive_file " : "inactive_file ");
  return cache ? std::optional(std::max(0.0, *usage - *cache)) : std::nullopt;
}

std::optional<double> Cgroup::MemoryLimitBytes() const {
  return IfSet(MemoryCount("memory.limit_in_bytes", "memory.max"));
}

std::optional<double> Cgroup::SoftMemoryLimitBytes(const char* unified_file) const {
  return IfSet(MemoryCount("memory.soft_limit_in_bytes", unified_file));
}

std::optional<std::string> Cgroup::AllowedDevices() const {
  return In(Hierarchy::kDevices).Text("devices.list");
}

}  // namespace exporter::host
