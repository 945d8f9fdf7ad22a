#include "sources/host/procfs.h"

#include <pwd.h>

#include <algorithm>
#include <array>

#include "sources/host/kernel_text.h"

namespace exporter::host {
namespace {

constexpr std::string_view kNul("\0", 1);

constexpr std::array<std::string_view, 18> kKeptVariables = {
    "CONTAINER_ID",
    "CUDA_VISIBLE_DEVICES",
    "HQ_CPUS",
    "HQ_INSTANCE_ID",
    "HQ_JOB_ID",
    "HQ_PIN",
    "HQ_RESOURCE_REQUEST_cpus",
    "HQ_RESOURCE_REQUEST_gpus_amd",
    "HQ_RESOURCE_REQUEST_gpus_nvidia",
    "HQ_RESOURCE_REQUEST_mem",
    "HQ_RESOURCE_VALUES_gpus_amd",
    "HQ_RESOURCE_VALUES_gpus_nvidia",
    "HQ_TASK_ID",
    "SLURM_JOB_GPUS",
    "SLURM_JOB_ID",
    "SLURM_SHARDS_ON_NODE",
    "SLURM_STEP_GPUS",
    "USER",
};

std::optional<std::string> ReadKeptVariables(const std::string& path) {
  const auto text = TryReadFile(path);
  return text ? std::optional(Environment(*text).text()) : std::nullopt;
}

std::optional<std::string> ReadTitle(const std::string& path) {
  constexpr std::size_t kMaxTitleBytes = 64;
  const auto text = TryReadFile(path);
  return text ? std::optional(text->substr(0, kMaxTitleBytes)) : std::nullopt;
}

std::optional<std::string> LookUpUser(const std::string& uid) {
  passwd entry{};
  passwd* found = nullptr;
  std::vector<char> buffer(16384);
  getpwuid_r(*ParseId(uid), &entry, buffer.data(), buffer.size(), &found);
  return found != nullptr ? std::optional<std::string>(found->pw_name) : std::nullopt;
}

}  // namespace

Environment::Environment(std::string_view text) {
  constexpr std::size_t kMaxVariableBytes = 65536;
  text = text.substr(0, text.rfind('\0') + 1);  // A last variable that is not ended was cut short.
  for (auto entry = TakeWord(text, kNul); !entry.empty(); entry = TakeWord(text, kNul)) {
    const std::string_view key = entry.substr(0, entry.find('='));
    if (entry.size() > key.size() + 1 && entry.size() <= kMaxVariableBytes &&
        std::find(kKeptVariables.begin(), kKeptVariables.end(), key) != kKeptVariables.end() &&
        (*this)[key].empty()) {
      kept_.append(entry).append(kNul);
    }
  }
}

std::string_view Environment::operator[](std::string_view key) const {
  std::string_view rest = kept_;
  for (auto entry = TakeWord(rest, kNul); !entry.empty(); entry = TakeWord(rest, kNul)) {
    if (entry.substr(0, entry.find('=')) == key) return entry.substr(key.size() + 1);
  }
  return {};
}

void Procfs::Begin(const Deadline& deadline) {
  deadline_ = deadline;
  folder_ = Folder(path_);
  // The kernel gives its first PID namespace a fixed number, PROC_PID_INIT_INO.
  in_root_namespace_ = folder_.LinkTarget("self/ns/pid") == "pid:[4026531836]";
  if (Clock::now() >= user_names_expire_) {
    user_names_.clear();
    user_names_expire_ = Clock::now() + std::chrono::hours(1);
  }
}

std::string Procfs::PathOf(int pid, std::string_view name) const {
  return (path_ + "/" + std::to_string(pid) + "/").append(name);
}

std::optional<std::string> Procfs::File(int pid, std::string_view name) const {
  return folder_.Text((std::to_string(pid) + "/").append(name));
}

std::optional<int> Procfs::Uid(int pid) const {
  const std::string status = File(pid, "status").value_or("");
  std::string_view ids = LineAfter(status, "Uid:").value_or("");
  return ParseId(TakeWord(ids));
}

std::string Procfs::Title(int pid) {
  return errands_.Run(ReadTitle, {PathOf(pid, "cmdline")}, deadline_).front().result.value_or("");
}

std::vector<Procfs::EnvironmentReading> Procfs::Environments(const std::vector<int>& pids) {
  std::vector<std::string> paths;
  paths.reserve(pids.size());
  for (const int pid : pids) paths.push_back(PathOf(pid, "environ"));
  std::vector<EnvironmentReading> readings;
  for (const Errands::Outcome& outcome : errands_.Run(ReadKeptVariables, std::move(paths), deadline_)) {
    EnvironmentReading& reading = readings.emplace_back(EnvironmentReading{.blocked = !outcome.finished});
    if (outcome.result) reading.environment.emplace(*outcome.result);
  }
  return readings;
}

const std::string& Procfs::UserName(int uid) {
  const auto [entry, is_new] = user_names_.try_emplace(uid, std::to_string(uid));
  std::string& name = entry->second;
  if (is_new) name = errands_.Run(LookUpUser, {name}, deadline_).front().result.value_or(name);
  return name;
}

}  // namespace exporter::host
