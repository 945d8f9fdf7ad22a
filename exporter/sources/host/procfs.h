#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "sources/host/errands.h"
#include "sources/host/folder.h"

namespace exporter::host {

// The few variables by which schedulers mark their processes. The rest of an environment, which may hold
// secrets, is dropped as it is read. A job's owner can set any of them, so values need checking.
class Environment {
 public:
  Environment() = default;
  // From the content of /proc/PID/environ.
  explicit Environment(std::string_view text);

  // Empty if unset.
  std::string_view operator[](std::string_view key) const;
  const std::string& text() const { return kept_; }

 private:
  std::string kept_;
};

// What /proc says about processes.
class Procfs {
 public:
  struct EnvironmentReading {
    bool blocked = false;
    std::optional<Environment> environment;
  };

  explicit Procfs(std::string path) : path_(std::move(path)) {}

  // Call before each poll.
  void Begin(const Deadline& deadline);

  const std::string& path() const { return path_; }
  const Folder& folder() const { return folder_; }
  // Whether this process is in the machine's own PID namespace, and so can name every process.
  bool InRootNamespace() const { return in_root_namespace_; }

  std::optional<std::string> File(int pid, std::string_view name) const;
  std::optional<int> Uid(int pid) const;
  // The start of its command line.
  std::string Title(int pid);
  std::vector<EnvironmentReading> Environments(const std::vector<int>& pids);
  // The number itself if it has no name.
  const std::string& UserName(int uid);

 private:
  std::string PathOf(int pid, std::string_view name) const;

  std::string path_;
  Folder folder_;
  bool in_root_namespace_ = false;
  Deadline deadline_;
  Errands errands_;
  std::unordered_map<int, std::string> user_names_;
  Clock::time_point user_names_expire_;
};

}  // namespace exporter::host
