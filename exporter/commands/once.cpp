#include "commands/once.h"

#include <algorithm>

#include "commands/console.h"
#include "commands/sample.h"
#include "metrics/own_metrics.h"
#include "serve/change_log.h"

namespace exporter {

int RunOnce(const Settings& settings) {
  const OwnMetrics own_metrics;
  const PageWriter writer(settings.exclude_metrics);
  const std::vector<SourceStatus> statuses = SampleOnce(settings);
  std::vector<std::shared_ptr<const RenderedSeries>> series;
  for (const SourceStatus& status : statuses) {
    ChangeLog().Report(status, status.snapshot.get());
    series.push_back(writer.RenderHealth(status));
    if (status.snapshot) series.push_back(writer.RenderSnapshot(status, *status.snapshot));
  }
  writer.Assemble(series, own_metrics.Text(writer)).Write(false, Print);
  return std::ranges::all_of(statuses, &SourceStatus::Up) ? 0 : 1;
}

}  // namespace exporter
