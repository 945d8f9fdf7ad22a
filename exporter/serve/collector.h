#pragma once

#include <memory>
#include <stop_token>

#include "bridge/host_exporters.h"
#include "model/status.h"
#include "settings/settings.h"

namespace exporter {

// One source from end to end: poll it, add what the host exporters measured, and derive. The only place
// where a source's failure is caught.
class Collector {
 public:
  // Throws SettingsError. Touches nothing outside until the first Collect().
  explicit Collector(SourceSettings settings);

  // Null if the poll failed; status() then says why.
  std::shared_ptr<Snapshot> Collect(const std::stop_token& stop);

  // Without its snapshot.
  const SourceStatus& status() const { return status_; }
  const SourceSettings& settings() const { return settings_; }
  const HostExporters* host_exporters() const { return host_exporters_.get(); }
  // How soon a second poll gives what the first could not; zero if the first gives everything.
  Duration WarmUp() const;

 private:
  const SourceSettings settings_;
  std::unique_ptr<Source> source_;
  const std::unique_ptr<HostExporters> host_exporters_;
  SourceStatus status_;
};

}  // namespace exporter
