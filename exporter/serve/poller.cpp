#include "serve/poller.h"

#include <algorithm>

#include "io/log.h"

namespace exporter {
namespace {

// These are most of a large snapshot. Kept, they would double the peak while the next one is built.
void DropWhatOnlyThePageNeeds(Snapshot& snapshot) {
  if (snapshot.single_host) return;
  for (Node& node : snapshot.nodes) node.allocations = std::vector<Allocation>();
  for (Job& job : snapshot.jobs) job.tasks = std::vector<Task>();
}

}  // namespace

Poller::Poller(SourceSettings settings) : collector_(std::move(settings)), status_(collector_.status()) {}

void Poller::Start(std::shared_ptr<const PageWriter> writer) {
  const std::lock_guard lock(mutex_);
  writer_ = std::move(writer);
  if (!thread_.joinable()) thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
}

Publication Poller::Current() const {
  const std::lock_guard lock(mutex_);
  const Clock::duration age = Clock::now() - snapshot_time_;
  Publication publication{status_, {}, Seconds(age)};
  if (health_series_) publication.series.push_back(health_series_);
  if (snapshot_series_ && age <= settings().max_age) {
    publication.series.push_back(snapshot_series_);
  } else {
    publication.status.snapshot.reset();
  }
  return publication;
}

void Poller::Run(const std::stop_token& stop) {
  const Duration interval = settings().options.poll_interval;
  bool warm = false;
  Clock::time_point next;
  do {
    next = Clock::now() + interval;
    try {
      PollOnce(stop);
    } catch (const std::exception& error) {
      Log(LogLevel::kError, std::string("cannot render the page: ") + error.what());
    }
    if (!warm && collector_.status().Up()) {
      warm = true;
      if (collector_.WarmUp() > Duration()) next = std::min(next, Clock::now() + collector_.WarmUp());
    }
  } while (SleepUntil({next, stop}));
}

void Poller::PollOnce(const std::stop_token& stop) {
  const std::shared_ptr<Snapshot> snapshot = collector_.Collect(stop);
  if (stop.stop_requested()) return;
  SourceStatus status = collector_.status();
  change_log_.Report(status, snapshot.get());

  std::unique_lock lock(mutex_);
  const std::shared_ptr<const PageWriter> writer = writer_;
  lock.unlock();
  std::shared_ptr<const RenderedSeries> health = writer->RenderHealth(status);
  std::shared_ptr<const RenderedSeries> series;
  if (snapshot) {
    series = writer->RenderSnapshot(status, *snapshot);
    DropWhatOnlyThePageNeeds(*snapshot);
  }

  // Swapped, so that the old data is freed after the lock is given up.
  lock.lock();
  status.snapshot = snapshot ? snapshot : status_.snapshot;
  std::swap(status_, status);
  health_series_.swap(health);
  if (snapshot) {
    snapshot_series_.swap(series);
    snapshot_time_ = Clock::now();
  }
  lock.unlock();
}

}  // namespace exporter
