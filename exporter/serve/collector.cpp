#include "serve/collector.h"

#include <algorithm>

namespace exporter {

Collector::Collector(SourceSettings settings)
    : settings_(std::move(settings)),
      source_(settings_.type.make(settings_.section, settings_.options)),
      host_exporters_(
          HostExporters::Make(settings_.section, settings_.type.host_scheduler, settings_.options)),
      status_{.cluster = settings_.cluster, .type = std::string(settings_.type.name)} {}

std::shared_ptr<Snapshot> Collector::Collect(const std::stop_token& stop) {
  const Clock::time_point start = Clock::now();
  const Deadline deadline{start + settings_.options.timeout, stop};
  std::shared_ptr<Snapshot> snapshot;
  try {
    snapshot = std::make_shared<Snapshot>(source_->Poll(deadline));
    if (snapshot->timestamp_seconds == 0) snapshot->timestamp_seconds = UnixSeconds();
    if (host_exporters_) host_exporters_->Merge(*snapshot, deadline);
    Finish(*snapshot, settings_.caps);
    status_.failure.reset();
    status_.last_success_timestamp_seconds = UnixSeconds();
  } catch (const std::exception& error) {
    snapshot.reset();
    status_.failure = ProblemOf(error);
    status_.errors.Add(NameOf(ReasonOf(error)));
  }
  status_.polled = true;
  ++status_.polls;
  status_.poll_seconds = Seconds(Clock::now() - start);
  return snapshot;
}

Duration Collector::WarmUp() const {
  constexpr Duration kFirstRound = std::chrono::seconds(2);
  return std::max(source_->WarmUp(),
                  host_exporters_ && !settings_.options.one_shot ? kFirstRound : Duration());
}

}  // namespace exporter
