#include "sources/hyperqueue/details.h"

#include <fmt/format.h>

#include "io/error.h"

namespace exporter::hyperqueue {
namespace {

// The usual cause of a failure is a description too large to send, which costs the server each time.
constexpr std::chrono::minutes kRetryDetailAfter{5};

}  // namespace

void JobDetails::Update(Client& client, std::span<const JobInfo> jobs, Duration budget,
                        const Deadline& deadline) {
  KeepCurrent(jobs);
  const Deadline last_start = Deadline::After(budget, deadline.stop);
  for (const bool running : {true, false}) {
    for (const JobInfo& job : jobs) {
      if ((job.running > 0) != running || entries_.contains(job.id)) continue;
      entries_[job.id] = Fetch(client, job, deadline);
      if (last_start.Passed()) return;
    }
  }
}

std::map<std::uint32_t, JobDetail> JobDetails::Known() const {
  std::map<std::uint32_t, JobDetail> known;
  for (const auto& [job, entry] : entries_) {
    if (entry.detail) known.emplace_hint(known.end(), job, *entry.detail);
  }
  return known;
}

std::optional<Problem> JobDetails::Failure() const {
  for (const auto& [job, entry] : entries_) {
    if (entry.failure) return entry.failure;
  }
  return std::nullopt;
}

void JobDetails::KeepCurrent(std::span<const JobInfo> jobs) {
  std::map<std::uint32_t, Entry> current;
  const Clock::time_point now = Clock::now();
  for (const JobInfo& job : jobs) {
    auto entry = entries_.extract(job.id);
    if (entry && entry.mapped().tasks == job.tasks && now < entry.mapped().expires) {
      current.insert(std::move(entry));
    }
  }
  entries_ = std::move(current);
}

JobDetails::Entry JobDetails::Fetch(Client& client, const JobInfo& job, const Deadline& deadline) {
  try {
    return {.tasks = job.tasks, .detail = client.Detail(job.id, deadline)};
  } catch (const Error& error) {
    const Problem failure{fmt::format("job {}: {}", job.id, error.what()),
                          "The job counts as not pinned, and what it waits for is unknown. The server cannot "
                          "send a description of over 128 MiB; split such a graph into several jobs."};
    return {.tasks = job.tasks, .failure = failure, .expires = Clock::now() + kRetryDetailAfter};
  }
}

}  // namespace exporter::hyperqueue
