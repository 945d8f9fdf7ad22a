#pragma once

#include <map>
#include <optional>
#include <string>

#include "sources/host/cgroups/cgroup.h"
#include "sources/host/tenant.h"

namespace exporter::host {

// Where one tenant's cgroup is.
struct CgroupSite {
  TenantId id;
  std::string name;
  std::string parent;
  std::uint64_t inodes = 0;        // Of its folders, summed: a cgroup that is made anew has others.
  ByHierarchy<std::string> paths;  // Empty for a tree that it is not in.
};

// One walk through the host's cgroup trees, to find the tenants.
class CgroupSurvey {
 public:
  // Throws Error if `root` holds no cgroup tree.
  explicit CgroupSurvey(const std::string& root);

  const std::map<std::string, CgroupSite>& sites() const { return sites_; }
  Cgroup Open(const CgroupSite& site) const;

  bool has_slurm() const { return has_slurm_; }
  // Why tenants may have been missed.
  const std::optional<Problem>& blind_spot() const { return blind_spot_; }

 private:
  // The pod or container that a folder is in, if any.
  struct Around {
    std::string name;
    bool is_pod = false;
  };

  void Walk(const Folder& folder, const std::string& path, const std::vector<Hierarchy>& trees, int depth,
            const Around& around);

  Folder root_;
  std::map<std::string, CgroupSite> sites_;
  bool has_slurm_ = false;
  std::optional<Problem> blind_spot_;
};

}  // namespace exporter::host
