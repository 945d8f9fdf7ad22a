#pragma once

#include <string_view>
#include <unordered_map>
#include <vector>

#include "sources/host/procfs.h"
#include "sources/host/tenant.h"

namespace exporter::host {

// Says which tenants a process belongs to. The tenants must stay in place while it is used.
class TenantIndex {
 public:
  // Also sets each tenant's `outer`.
  TenantIndex(std::vector<Tenant>& tenants, const Procfs& procfs);

  // Several where one runs inside another.
  std::vector<Tenant*> OfProcess(int pid) const;

 private:
  std::vector<Tenant*> Along(std::string_view cgroup_paths) const;
  const Tenant* OuterOf(const Tenant& tenant) const;

  const Procfs* procfs_;
  std::unordered_map<std::string_view, Tenant*> by_cgroup_;
  std::unordered_multimap<int, Tenant*> by_pid_;
};

}  // namespace exporter::host
