#pragma once

#include <memory>
#include <mutex>
#include <thread>

#include "metrics/page.h"
#include "serve/change_log.h"
#include "serve/collector.h"

namespace exporter {

// What one source shows to the outside at one moment.
struct Publication {
  SourceStatus status;
  std::vector<std::shared_ptr<const RenderedSeries>> series;
  double age_seconds = 0;  // Of the snapshot.
};

// Polls one source on a thread of its own, and keeps what it last rendered.
class Poller {
 public:
  // Throws SettingsError.
  explicit Poller(SourceSettings settings);

  // Starts polling, unless it has begun already, and renders with `writer` from the next poll on.
  void Start(std::shared_ptr<const PageWriter> writer);
  void RequestStop() { thread_.request_stop(); }

  // Never waits for a poll, and never gives data older than `max_age`.
  Publication Current() const;

  const SourceSettings& settings() const { return collector_.settings(); }
  const HostExporters* host_exporters() const { return collector_.host_exporters(); }
  double created_timestamp_seconds() const { return created_timestamp_seconds_; }

 private:
  void Run(const std::stop_token& stop);
  void PollOnce(const std::stop_token& stop);

  Collector collector_;
  ChangeLog change_log_;
  const double created_timestamp_seconds_ = UnixSeconds();

  mutable std::mutex mutex_;
  std::shared_ptr<const PageWriter> writer_;
  SourceStatus status_;
  std::shared_ptr<const RenderedSeries> health_series_;
  std::shared_ptr<const RenderedSeries> snapshot_series_;
  Clock::time_point snapshot_time_;

  std::jthread thread_;  // Last, so that it stops before the rest goes.
};

}  // namespace exporter
