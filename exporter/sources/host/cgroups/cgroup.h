#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sources/host/folder.h"

namespace exporter::host {

// The trees that a host may have: one for each v1 controller that matters here, and the v2 tree.
enum class Hierarchy : std::uint8_t { kCpuacct, kCpu, kCpuset, kMemory, kDevices, kUnified };
template <typename Value>
using ByHierarchy = std::array<Value, 6>;

// One tenant's cgroup, read alike on v1, v2 and hybrid hosts. Whatever is unreadable, or set to "no limit",
// has no value.
class Cgroup {
 public:
  explicit Cgroup(ByHierarchy<Folder> folders) : folders_(std::move(folders)) {}

  // Whether it is known to have no process left. v1 leaves out those of other PID namespaces.
  bool Deserted(bool in_root_namespace) const;
  // The tree in which its processes are listed most finely.
  const Folder& Main() const;
  bool CountsCpuTime() const { return In(Hierarchy::kCpuacct) || In(Hierarchy::kUnified); }

  std::optional<double> CpuSeconds() const;
  // The cap, in threads.
  std::optional<double> CpuQuota() const;
  std::optional<double> CpuShares() const;  // v1
  std::optional<double> CpuWeight() const;  // v2
  // The CPUs that were set for it; none if it merely inherits them.
  std::vector<int> Cpus() const;

  // Memory less the cache that the kernel would drop first.
  std::optional<double> WorkingSetBytes() const;
  std::optional<double> MemoryLimitBytes() const;
  // v1 has one soft limit; v2 has two, and schedulers differ in which they write.
  std::optional<double> SoftMemoryLimitBytes(const char* unified_file) const;

  // The rules of v1's `devices.list`.
  std::optional<std::string> AllowedDevices() const;

 private:
  const Folder& In(Hierarchy hierarchy) const { return folders_[static_cast<std::size_t>(hierarchy)]; }
  std::optional<double> MemoryCount(const char* v1_file, const char* unified_file) const;

  ByHierarchy<Folder> folders_;
};

// The first process of a cgroup and of each one below it.
std::vector<int> FirstProcesses(const Folder& cgroup);

}  // namespace exporter::host
