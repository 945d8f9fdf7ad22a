#include "sources/host/processes/reader.h"

#include <algorithm>
#include <unordered_map>

namespace exporter::host {
namespace {

// Users may each run a HyperQueue server, and so have tasks with the same ids.
ProcessTree* TreeMarkedIn(const ProcessTable::Process& process, Marker marker,
                          std::map<std::string, ProcessTree>& trees, Procfs& procfs) {
  std::optional<Tenant> tenant = process.environment ? marker(*process.environment) : std::nullopt;
  if (!tenant) return nullptr;
  if (tenant->id.scheduler == kHyperQueue) {
    if (const auto uid = procfs.Uid(process.stat.id.pid)) tenant->user = procfs.UserName(*uid);
    tenant->origin += "/" + tenant->user;
  }
  const std::string key = tenant->id.allocation + "/" + tenant->id.part + "/" + tenant->origin;
  return &trees.try_emplace(key, std::move(*tenant), process.stat, procfs).first->second;
}

}  // namespace

// A process may clear its environment, or lose its parent, so any one of three ties makes it a member.
void ProcessReader::Adopt(Forest& forest, const std::vector<const ProcessTable::Process*>& processes,
                          Procfs& procfs) const {
  std::unordered_map<int, ProcessTree*> trees_by_pid;
  const auto is_alive = [&](const auto& member) {
    const ProcessTable::Process* process = table_.Find(member.first.pid);
    return process != nullptr && process->stat.id == member.first;
  };
  std::erase_if(forest.trees, [&](const auto& entry) {
    return std::none_of(entry.second.members().begin(), entry.second.members().end(), is_alive);
  });
  for (auto& [key, tree] : forest.trees) {
    for (const auto& member : tree.members()) {
      if (is_alive(member)) trees_by_pid.emplace(member.first.pid, &tree);
    }
  }
  const auto tree_of = [&](int pid) {
    const auto found = trees_by_pid.find(pid);
    return found != trees_by_pid.end() ? found->second : nullptr;
  };
  for (const ProcessTable::Process* process : processes) {
    const ProcessStat& stat = process->stat;
    if (tree_of(stat.id.pid) != nullptr) continue;
    ProcessTree* tree = tree_of(stat.parent);
    if (tree == nullptr) tree = tree_of(stat.session);
    if (tree == nullptr) tree = TreeMarkedIn(*process, forest.marker, forest.trees, procfs);
    if (tree == nullptr) continue;
    tree->Add(stat);
    trees_by_pid.emplace(stat.id.pid, tree);
  }
}

std::vector<Tenant> ProcessReader::Read(Procfs& procfs, std::vector<Problem>& warnings) {
  const std::vector<const ProcessTable::Process*> young = table_.Scan(procfs);
  std::vector<Tenant> tenants;
  for (Forest& forest : forests_) {
    Adopt(forest, young, procfs);
    for (auto& [key, tree] : forest.trees) {
      if (auto tenant = tree.Measure(table_, procfs)) tenants.push_back(std::move(*tenant));
    }
  }
  if (!table_.complete() && !tenants.empty()) {
    warnings.push_back({"some processes in " + procfs.path() +
                            " are hidden or unreadable, so tasks without a cgroup cannot be measured",
                        "Give the exporter CAP_SYS_PTRACE, or the group that is exempt from `hidepid`."});
  }
  if (table_.HasClosedWorker()) {
    warnings.push_back({"HyperQueue or YARN runs here as another user, whose tasks cannot be recognized",
                        "Run the exporter as that user, or give it CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH."});
  }
  return tenants;
}

}  // namespace exporter::host
