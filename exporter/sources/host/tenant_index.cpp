#include "sources/host/tenant_index.h"

#include <algorithm>

#include "sources/host/kernel_text.h"

namespace exporter::host {

TenantIndex::TenantIndex(std::vector<Tenant>& tenants, const Procfs& procfs) : procfs_(&procfs) {
  for (Tenant& tenant : tenants) {
    for (const std::string& name : tenant.cgroups) by_cgroup_.emplace(name, &tenant);
    for (const int pid : tenant.pids) by_pid_.emplace(pid, &tenant);
  }
  for (Tenant& tenant : tenants) tenant.outer = OuterOf(tenant);
}

// Goes by single folder names, since a cgroup namespace hides the start of a path.
std::vector<Tenant*> TenantIndex::Along(std::string_view cgroup_paths) const {
  std::vector<Tenant*> found;
  for (auto name = TakeWord(cgroup_paths, "/\n"); !name.empty(); name = TakeWord(cgroup_paths, "/\n")) {
    const auto match = by_cgroup_.find(name);
    if (match != by_cgroup_.end() && std::find(found.begin(), found.end(), match->second) == found.end()) {
      found.push_back(match->second);
    }
  }
  return found;
}

std::vector<Tenant*> TenantIndex::OfProcess(int pid) const {
  std::vector<Tenant*> found = Along(procfs_->File(pid, "cgroup").value_or(""));
  for (auto [tree, end] = by_pid_.equal_range(pid); tree != end; ++tree) {
    if (std::find(found.begin(), found.end(), tree->second) == found.end()) found.push_back(tree->second);
  }
  return found;
}

// The nearest allocation around the tenant, or else a mere container.
const Tenant* TenantIndex::OuterOf(const Tenant& tenant) const {
  if (!tenant.pids.empty()) {
    for (auto [tree, end] = by_pid_.equal_range(tenant.pids.front()); tree != end; ++tree) {
      if (tree->second->pids.front() != tenant.pids.front()) return tree->second;
    }
  }
  const Tenant* outer = nullptr;
  for (const Tenant* other : Along(tenant.cgroup_paths)) {
    if (other != &tenant && (outer == nullptr || !IsEngine(other->id.scheduler))) outer = other;
  }
  return outer;
}

}  // namespace exporter::host
