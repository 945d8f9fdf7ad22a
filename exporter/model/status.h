#pragma once

#include <memory>
#include <optional>
#include <string>

#include "model/snapshot.h"

namespace exporter {

// What is known of one source at one moment: the input of every output.
struct SourceStatus {
  std::string cluster;
  std::string type;
  bool polled = false;  // At least one poll has ended.
  double polls = 0;
  std::optional<Problem> failure;  // Why the last poll failed.
  double poll_seconds = 0;
  std::optional<double> last_success_timestamp_seconds;
  Counts errors;  // Failed polls so far, by reason.
  // Finished; null before the first success and after `max_age`. While serving, a scheduler's snapshot is
  // kept without its allocations and tasks, which only the metrics page needs.
  std::shared_ptr<const Snapshot> snapshot;

  bool Up() const { return polled && !failure; }
};

}  // namespace exporter
