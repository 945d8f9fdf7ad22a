#pragma once

#include <set>
#include <string>

#include "model/status.h"

namespace exporter {

// Logs what is wrong with a source when that changes, not at every poll.
class ChangeLog {
 public:
  // `snapshot` is the newest poll's, or null if it failed.
  void Report(const SourceStatus& status, const Snapshot* snapshot);

 private:
  std::string failure_;
  std::set<std::string> troubles_;
};

}  // namespace exporter
