#include "sources/host/cgroups/survey.h"

#include <cerrno>
#include <system_error>

#include "io/error.h"
#include "model/text.h"
#include "sources/host/cgroups/names.h"

namespace exporter::host {
namespace {

constexpr const char* kCgroupfsCure =
    "Set `cgroupfs` to where the host's /sys/fs/cgroup is mounted, and let the exporter's user read it.";

// The trees that a folder such as `cpu,cpuacct` is the mount of.
std::vector<Hierarchy> TreesMountedAt(std::string_view name) {
  constexpr ByHierarchy<std::string_view> kNames = {"cpuacct", "cpu",     "cpuset",
                                                    "memory",  "devices", "unified"};
  std::vector<Hierarchy> trees;
  for (const std::string_view controller : Split(name, ',')) {
    const auto* const match = std::find(kNames.begin(), kNames.end(), controller);
    if (match != kNames.end()) trees.push_back(static_cast<Hierarchy>(match - kNames.begin()));
  }
  return trees;
}

}  // namespace

CgroupSurvey::CgroupSurvey(const std::string& root) : root_(root) {
  if (!root_) {
    throw Error(Reason::kRead, "cannot read " + root + ": " + std::generic_category().message(errno),
                kCgroupfsCure);
  }
  if (root_.Has("cgroup.controllers")) {
    if (root_.Has("cgroup.type")) {  // Every cgroup has this file but the true root.
      blind_spot_ = {root + " is one container's cgroup, so the host's jobs are out of sight", kCgroupfsCure};
    }
    Walk(root_, ".", {Hierarchy::kUnified}, 0, {});
    return;
  }
  bool found = false;
  for (const Folder::Entry& mount : root_.Folders()) {
    const std::vector<Hierarchy> trees = TreesMountedAt(mount.name);
    if (trees.empty()) continue;
    found = true;
    Walk(Folder(root_, mount.name), mount.name, trees, 0, {});
  }
  if (!found) throw Error(Reason::kRead, root + " holds no cgroup tree", kCgroupfsCure);
}

void CgroupSurvey::Walk(const Folder& folder, const std::string& path, const std::vector<Hierarchy>& trees,
                        int depth, const Around& around) {
  constexpr int kMaxDepth = 16;
  if (!folder && errno == EACCES && !blind_spot_) {
    blind_spot_ = {"the cgroup " + path + " is unreadable, so any jobs in it are missed", kCgroupfsCure};
  }
  if (depth == kMaxDepth) return;
  for (const Folder::Entry& child : folder.Folders()) {
    const std::string child_path = path + "/" + child.name;
    std::optional<TenantId> id = RecognizeCgroup(path, child.name);
    if (id && around.is_pod && IsEngine(id->scheduler)) id.reset();  // It is one of the pod's own containers.
    has_slurm_ = has_slurm_ || IsSlurmRoot(child.name);
    if (id) {
      // What lies above may differ from tree to tree. A job has a cgroup under each slurmd of a host.
      const std::string key = around.name + "/" + std::string(SlurmRootOf(path)) + "/" + child.name;
      CgroupSite& site = sites_.try_emplace(key, CgroupSite{*id, child.name, path}).first->second;
      site.inodes += child.inode;
      for (const Hierarchy tree : trees) site.paths[static_cast<std::size_t>(tree)] = child_path;
    }
    // A scheduler's daemon may itself run in a pod or a container.
    const bool is_pod = id && id->scheduler == kKubernetes;
    if (!id || is_pod || IsEngine(id->scheduler)) {
      Walk(Folder(folder, child.name), child_path, trees, depth + 1,
           id ? Around{child.name, is_pod} : around);
    }
  }
}

Cgroup CgroupSurvey::Open(const CgroupSite& site) const {
  ByHierarchy<Folder> folders;
  for (std::size_t tree = 0; tree < folders.size(); ++tree) {
    if (!site.paths[tree].empty()) folders[tree] = Folder(root_, site.paths[tree]);
  }
  return Cgroup(std::move(folders));
}

}  // namespace exporter::host
