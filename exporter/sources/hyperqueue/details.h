#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "io/deadline.h"
#include "model/snapshot.h"
#include "sources/hyperqueue/client.h"

namespace exporter::hyperqueue {

// The descriptions of the active jobs. A large one stalls the server for a moment, so each is asked for
// once, and again only if the job grows.
class JobDetails {
 public:
  // Asks for those that are missing, running jobs first, and starts no request after `budget`.
  void Update(Client& client, std::span<const JobInfo> jobs, Duration budget, const Deadline& deadline);

  // By job id.
  std::map<std::uint32_t, JobDetail> Known() const;
  // Why a description could not be read, if one could not.
  std::optional<Problem> Failure() const;

 private:
  struct Entry {
    std::uint32_t tasks = 0;  // How many the job had.
    std::optional<JobDetail> detail;
    std::optional<Problem> failure;
    Clock::time_point expires = Clock::time_point::max();
  };

  void KeepCurrent(std::span<const JobInfo> jobs);
  static Entry Fetch(Client& client, const JobInfo& job, const Deadline& deadline);

  std::map<std::uint32_t, Entry> entries_;
};

}  // namespace exporter::hyperqueue
