#include "sources/mesos/roles.h"

#include "model/text.h"
#include "sources/mesos/resource_objects.h"

namespace exporter::mesos {
namespace {

// `eng` for `eng/web`; empty at the top. Levels past the length of a label are not taken apart.
std::string_view ParentOf(std::string_view role) {
  const std::size_t slash = role.rfind('/', kMaxTextBytes);
  return role.substr(0, slash == std::string_view::npos ? 0 : slash);
}

// What a parent holds itself, under the name that Mesos's allocator gives it, so that the leaves add up.
Queue OwnLeaf(const Queue& parent, const Resources& children) {
  Queue leaf;
  leaf.path = parent.path + "/.";
  leaf.parent = parent.path;
  parent.allocated.ForEach([&](std::string_view name, Unit unit, double total) {
    const double own = total - children.Get(name).value_or(0);
    if (own > kResidue) leaf.allocated.Add(name, unit, own);
  });
  return leaf;
}

}  // namespace

RoleTree::RoleTree(const MasterState& state) {
  double unclaimed_cpus = 0;
  for (const Node& node : state.snapshot.nodes) unclaimed_cpus += node.allocated.OrZero(Resource::kCpu);
  for (const Framework& framework : state.frameworks) {
    for (const auto& [role, allocated] : framework.allocated_by_role) {
      unclaimed_cpus -= allocated.OrZero(Resource::kCpu);
      for (std::string_view path = role; !path.empty(); path = ParentOf(path)) {
        Role(path).allocated.Add(allocated);
      }
    }
  }
  sums_are_whole_ = unclaimed_cpus < kResidue;
}

void RoleTree::Add(const Json& record) {
  const Json quota = record["quota"];
  Resources guaranteed = ReadQuantities(quota["guarantee"]);
  Resources limit = ReadQuantities(quota["limit"]);
  Resources allocated = ReadQuantities(record["allocated"]);

  Queue& role = Role(record["name"].String());
  role.guaranteed = std::move(guaranteed);
  role.limit = std::move(limit);
  if (sums_are_whole_) {
    role.allocated.FillZeros(ZeroCpuAndMemory());
  } else if (record["allocated"].Present()) {
    allocated.FillZeros(ZeroCpuAndMemory());
    role.allocated = std::move(allocated);
  }
}

std::vector<Queue> RoleTree::Queues() const {
  std::vector<Queue> queues;
  std::map<std::string_view, Resources> children;
  for (const auto& [path, role] : roles_) {
    queues.push_back(role);
    if (!role.parent.empty()) children[role.parent].Add(role.allocated);
  }
  for (const auto& [path, sum] : children) {
    Queue own = OwnLeaf(roles_.find(path)->second, sum);
    if (!own.allocated.Empty()) queues.push_back(std::move(own));
  }
  return queues;
}

Queue& RoleTree::Role(std::string_view path) {
  if (const auto found = roles_.find(path); found != roles_.end()) return found->second;
  Queue& role = roles_[std::string(path)];
  role.path = path;
  role.parent = ParentOf(path);
  if (!role.parent.empty()) Role(role.parent).leaf = false;
  return role;
}

}  // namespace exporter::mesos
