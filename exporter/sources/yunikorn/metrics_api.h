#pragma once

// Real use of CPU and memory, from the metrics API of the Kubernetes API server.

#include <memory>
#include <string>
#include <string_view>

#include "io/http.h"
#include "settings/section.h"
#include "sources/yunikorn/pod_usage.h"
#include "sources/yunikorn/records.h"

namespace exporter::yunikorn {

class MetricsApi {
 public:
  // Null unless the source's settings have a `metrics_api` block that is not switched off.
  static std::unique_ptr<MetricsApi> FromSettings(const Section& source);
  MetricsApi(std::string url, HttpSettings http);

  // The result must be told of every pod of this poll.
  PodListener StartPoll();
  // Adds the use of the snapshot's pods, and then of its machines.
  void Measure(Snapshot& snapshot, const Deadline& deadline);

 private:
  void MeasureMachines(Snapshot& snapshot, const Deadline& deadline);
  void ReadItems(std::string_view kind, const JsonList& items, const Deadline& deadline);

  std::string url_;  // Empty if none was given and this is no pod.
  HttpClient http_;
  PodUsage pod_usage_;
};

}  // namespace exporter::yunikorn
