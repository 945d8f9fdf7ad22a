#include "sources/host/processes/tree.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <unordered_set>

namespace exporter::host {
namespace {

// A tree that has lost one process probably loses others that live too briefly to be seen.
constexpr auto kDoubtAfterLoss = std::chrono::minutes(10);

// Programs that wait while a daemon does the work, outside the tree.
bool HandsWorkOn(std::string_view command) {
  constexpr std::array<std::string_view, 5> kClients = {"docker", "nerdctl", "podman", "srun", "systemd-run"};
  return std::find(kClients.begin(), kClients.end(), command) != kClients.end();
}

double TotalTicks(const ProcessStat& process) { return process.own_ticks + process.reaped_ticks; }

}  // namespace

ProcessTree::ProcessTree(Tenant tenant, const ProcessStat& first, const Procfs& procfs)
    : tenant_(std::move(tenant)), main_(first.id) {
  tenant_.basis = UsageBasis::kProcess;
  tenant_.cgroup_paths = procfs.File(first.id.pid, "cgroup").value_or("");
}

// Parents are read first, so a child that can still be read is not yet part of its parent's time. One that
// has gone may have been waited for just after its parent was read; then the others are read again.
ProcessTree::Reading ProcessTree::ReadMembers(const Procfs& procfs) const {
  Reading reading{.members = members_};
  std::size_t listed = 0;
  do {
    listed = reading.members.size();
    for (auto member = reading.members.begin(); member != reading.members.end();) {
      StatReading now = ReadProcessStat(procfs, member->first.pid);
      if (now.gone || (now.stat && now.stat->id != member->first)) {
        member = reading.members.erase(member);
        continue;
      }
      reading.readable = reading.readable && now.stat;
      if (now.stat) member->second = std::move(*now.stat);
      ++member;
    }
  } while (reading.members.size() != listed);
  return reading;
}

// The time of a process that has ended must turn up in an ancestor that is still here.
bool ProcessTree::LostCpuTime(const Reading& reading) const {
  std::unordered_set<int> pids;
  for (const auto& [id, process] : measured_) pids.insert(id.pid);
  double missing_ticks = 0;
  for (const auto& [id, before] : measured_) {
    if (const auto after = reading.members.find(id); after != reading.members.end()) {
      missing_ticks -= after->second.reaped_ticks - before.reaped_ticks;
    } else if (pids.contains(before.parent)) {
      missing_ticks += TotalTicks(before);
    } else {
      return true;
    }
  }
  return missing_ticks > 0;
}

bool ProcessTree::SeesAllWork(const ProcessTable& table) const {
  // Schedulers start a task in a session of its own. Failing that, its parent must be seen to be no part of
  // it.
  const ProcessStat& main = members_.begin()->second;
  const ProcessTable::Process* parent = table.Find(main.parent);
  const bool is_top = main.session == main.id.pid || (parent != nullptr && parent->environment);
  return is_top && table.complete() && std::none_of(members_.begin(), members_.end(), [](const auto& member) {
           return member.second.ignores_children || HandsWorkOn(member.second.command);
         });
}

bool ProcessTree::Outlived(const Procfs& procfs) const {
  const ProcessStat& oldest = members_.begin()->second;
  // A HyperQueue task dies with its worker, so what `init` has adopted was left by a task that has ended.
  const bool adopted = tenant_.id.scheduler == kHyperQueue && oldest.parent == 1 && procfs.InRootNamespace();
  return adopted || oldest.id != main_;
}

std::optional<Tenant> ProcessTree::Measure(const ProcessTable& table, const Procfs& procfs) {
  const Reading reading = ReadMembers(procfs);
  const Clock::time_point now = Clock::now();
  members_ = reading.members;
  if (members_.empty()) return std::nullopt;
  if (members_.begin()->first < main_) {  // What was seen before was only a step in starting it.
    main_ = members_.begin()->first;
    measured_.clear();
  }
  if (Outlived(procfs)) return std::nullopt;

  if (reading.readable) {
    if (LostCpuTime(reading)) doubtful_until_ = now + kDoubtAfterLoss;
    measured_ = members_;
  }
  const bool whole = now >= doubtful_until_ && SeesAllWork(table);
  // No rate may be taken across a time when work went unseen.
  if (!whole) ++blind_polls_;

  Tenant tenant = tenant_;
  tenant.origin = std::to_string(main_.pid) + "." + std::to_string(main_.start_ticks) + "." +
                  std::to_string(blind_polls_);
  tenant.read_at = now;
  double ticks = 0;
  double pages = 0;
  for (const auto& [id, process] : members_) {
    tenant.pids.push_back(id.pid);
    ticks += TotalTicks(process);
    pages += process.resident_pages;
  }
  if (whole && reading.readable) {
    tenant.cpu_seconds = ticks / static_cast<double>(sysconf(_SC_CLK_TCK));
    tenant.memory_bytes = pages * static_cast<double>(sysconf(_SC_PAGESIZE));
  }
  return tenant;
}

}  // namespace exporter::host
