#include "commands/sample.h"

#include <algorithm>
#include <future>
#include <list>

#include "serve/collector.h"

namespace exporter {
namespace {

SourceStatus Sample(Collector& collector, std::optional<Duration> window) {
  std::shared_ptr<Snapshot> snapshot = collector.Collect({});
  const bool averages = collector.WarmUp() > Duration() || (window && collector.host_exporters() != nullptr);
  if (snapshot && averages) {
    snapshot.reset();
    SleepUntil(Deadline::After(std::max(collector.WarmUp(), window.value_or(Duration()))));
    snapshot = collector.Collect({});
  }
  SourceStatus status = collector.status();
  status.snapshot = std::move(snapshot);
  return status;
}

}  // namespace

std::vector<SourceStatus> SampleOnce(const Settings& settings, std::optional<Duration> window) {
  std::list<Collector> collectors;
  for (SourceSettings source : settings.sources) {
    source.options.one_shot = true;
    collectors.emplace_back(std::move(source));
  }
  std::list<std::future<SourceStatus>> running;
  for (Collector& collector : collectors)
    running.push_back(std::async(std::launch::async, Sample, std::ref(collector), window));
  std::vector<SourceStatus> statuses;
  statuses.reserve(running.size());
  for (auto& result : running) statuses.push_back(result.get());
  return statuses;
}

}  // namespace exporter
