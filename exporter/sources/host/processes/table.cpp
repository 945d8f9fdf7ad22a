#include "sources/host/processes/table.h"

#include <algorithm>

#include "sources/host/kernel_text.h"

namespace exporter::host {

std::vector<const ProcessTable::Process*> ProcessTable::Scan(Procfs& procfs) {
  // YARN's launch script sets a container's variables and then calls `exec`, seconds after it started.
  constexpr auto kYouth = std::chrono::seconds(30);
  ++scans_;
  complete_ = true;
  std::vector<Entry*> young;
  for (const Folder::Entry& folder : procfs.folder().Folders()) {
    const auto pid = ParseId(folder.name);
    if (!pid) continue;
    Entry& entry = entries_[*pid];
    entry.last_scan = scans_;
    if (std::exchange(entry.inode, folder.inode) != folder.inode) entry.settled = false;
    if (!entry.settled && Refresh(entry, *pid, procfs)) young.push_back(&entry);
  }
  std::erase_if(entries_, [&](const auto& each) { return each.second.last_scan != scans_; });
  complete_ = complete_ && entries_.contains(1);

  ReadEnvironments(young, procfs);
  const Clock::time_point now = Clock::now();
  std::vector<const Process*> processes;
  for (Entry* entry : young) {
    entry->settled = entry->environment_read && now - entry->first_seen > kYouth;
    processes.push_back(&entry->process);
  }
  std::sort(processes.begin(), processes.end(),
            [](const Process* one, const Process* other) { return one->stat.id < other->stat.id; });
  return processes;
}

// Returns whether the process could be a job's.
bool ProcessTable::Refresh(Entry& entry, int pid, const Procfs& procfs) {
  StatReading reading = ReadProcessStat(procfs, pid);
  if (!reading.stat) {
    complete_ = complete_ && reading.gone;
    entry.settled = reading.gone;
    return false;
  }
  ProcessStat& stat = entry.process.stat;
  if (reading.stat->id != stat.id) entry.first_seen = Clock::now();
  if (reading.stat->id != stat.id || reading.stat->environment_end != stat.environment_end ||
      reading.stat->command != stat.command) {
    entry.environment_read = false;
  }
  stat = std::move(*reading.stat);
  entry.settled = stat.kernel_thread;
  return !stat.kernel_thread;
}

void ProcessTable::ReadEnvironments(const std::vector<Entry*>& entries, Procfs& procfs) {
  std::vector<Entry*> unread;
  std::vector<int> pids;
  for (Entry* entry : entries) {
    if (entry->environment_read) continue;
    unread.push_back(entry);
    pids.push_back(entry->process.stat.id.pid);
  }
  std::vector<Procfs::EnvironmentReading> readings = procfs.Environments(pids);
  for (std::size_t index = 0; index < unread.size(); ++index) {
    unread[index]->environment_read = !readings[index].blocked;
    unread[index]->process.environment = std::move(readings[index].environment);
  }
}

const ProcessTable::Process* ProcessTable::Find(int pid) const {
  const auto found = entries_.find(pid);
  return found != entries_.end() ? &found->second.process : nullptr;
}

bool ProcessTable::HasClosedWorker() const {
  return std::any_of(entries_.begin(), entries_.end(), [](const auto& each) {
    const Process& process = each.second.process;
    return !process.environment && each.second.environment_read &&
           (process.stat.command == "hq" || process.stat.command == "container-execu");
  });
}

}  // namespace exporter::host
