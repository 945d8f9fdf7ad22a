#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "bridge/feed.h"
#include "sources/worker_rounds.h"

namespace exporter {

// The host exporters on one scheduler's nodes.
class HostExporters {
 public:
  // From the source's `host_exporters` section; null if it has none or it is switched off.
  static std::unique_ptr<HostExporters> Make(const Section& source, std::string_view scheduler,
                                             const SourceOptions& options);
  HostExporters(std::string url_pattern, std::string_view scheduler, RoundSettings settings);

  // Replaces the scheduler's figures for use with what the hosts measured.
  void Merge(Snapshot& snapshot, const Deadline& deadline);

  // Nothing unless the node's name is a host name or an address. Safe on any thread.
  std::optional<std::string> UrlOf(const Node& node) const;

 private:
  const std::string url_pattern_;
  WorkerRounds<Feed> rounds_;
};

}  // namespace exporter
