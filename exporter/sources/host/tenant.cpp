#include "sources/host/tenant.h"

#include <algorithm>
#include <map>

namespace exporter::host {
namespace {

using TenantsById = std::map<TenantId, Tenant>;

template <typename Item>
void AppendAll(std::vector<Item>& list, const std::vector<Item>& more) {
  list.insert(list.end(), more.begin(), more.end());
}

void AddUp(Tenant& sum, const Tenant& other) {
  for (const Resource resource : kResources) {
    sum.allocated.Set(resource, SumIfBoth(sum.allocated.Get(resource), other.allocated.Get(resource)));
    sum.limit.Set(resource, SumIfBoth(sum.limit.Get(resource), other.limit.Get(resource)));
  }
  sum.cpu_seconds = SumIfBoth(sum.cpu_seconds, other.cpu_seconds);
  sum.memory_bytes = SumIfBoth(sum.memory_bytes, other.memory_bytes);
  sum.origin += "+" + other.origin;
  if (sum.user != other.user) sum.user.clear();
  if (!other.gpu_claims) sum.gpu_claims.reset();
  if (sum.gpu_claims) AppendAll(*sum.gpu_claims, *other.gpu_claims);
  AppendAll(sum.cores, other.cores);
  AppendAll(sum.cgroups, other.cgroups);
  AppendAll(sum.pids, other.pids);
}

TenantsById AddUpNamesakes(std::vector<Tenant> tenants) {
  TenantsById merged;
  for (Tenant& tenant : tenants) {
    if (const auto namesake = merged.find(tenant.id); namesake != merged.end()) {
      AddUp(namesake->second, tenant);
    } else {
      Tenant& place = merged[tenant.id];
      place = std::move(tenant);
    }
  }
  return merged;
}

// YARN makes a cgroup only in the controllers that it enforces, which need not count CPU time or memory.
void Complete(Tenant& cgroup, Tenant& tree) {
  if (!cgroup.cpu_seconds) {
    cgroup.cpu_seconds = tree.cpu_seconds;
    cgroup.basis = tree.basis;
    cgroup.origin = std::move(tree.origin);
    cgroup.read_at = tree.read_at;
  }
  if (!cgroup.memory_bytes) cgroup.memory_bytes = tree.memory_bytes;
  cgroup.user = std::move(tree.user);
  cgroup.pids = std::move(tree.pids);
}

}  // namespace

bool Tenant::Counted() const {
  return !IsEngine(id.scheduler) && (outer == nullptr || IsEngine(outer->id.scheduler));
}

std::vector<Tenant> MergeTenants(std::vector<Tenant> from_cgroups, std::vector<Tenant> from_processes) {
  TenantsById merged = AddUpNamesakes(std::move(from_cgroups));
  TenantsById trees = AddUpNamesakes(std::move(from_processes));
  merged.merge(trees);  // Leaves behind the trees that also have a cgroup.
  for (auto& [id, tree] : trees) Complete(merged.at(id), tree);

  std::vector<Tenant> tenants;
  tenants.reserve(merged.size());
  for (auto& [id, tenant] : merged) tenants.push_back(std::move(tenant));
  return tenants;
}

}  // namespace exporter::host
