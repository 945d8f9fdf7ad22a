#pragma once

#include <memory>
#include <string_view>

#include "io/deadline.h"
#include "io/error.h"
#include "model/snapshot.h"
#include "settings/section.h"

namespace exporter {

struct SourceOptions {
  Duration poll_interval = std::chrono::seconds(15);
  Duration timeout = std::chrono::seconds(10);
  // For `once`, `check` and `report`: there is no later poll, so wait for side readings within this one.
  bool one_shot = false;
};

// One scheduler, or the host. Constructing it only reads settings; Poll() is called from one thread.
class Source {
 public:
  virtual ~Source() = default;

  // Builds a snapshot from nothing. Throws Error if the source is down.
  virtual Snapshot Poll(const Deadline& deadline) = 0;

  // How soon after the first poll a second gives the rates that the first could not; zero if not needed.
  virtual Duration WarmUp() const { return {}; }
};

struct SourceType {
  std::string_view name;
  Keys keys;                     // Its own settings; the common ones are allowed already.
  std::string_view address_key;  // Where ADDRESS goes in `--source TYPE=ADDRESS`.
  // What host exporters call this scheduler; empty if they measure nothing of it.
  std::string_view host_scheduler;
  std::unique_ptr<Source> (*make)(const Section& settings, const SourceOptions& options) = nullptr;
};

// Runs a side request, whose failure costs only what it would have given. `read` should change the
// snapshot only once it can no longer throw. Returns whether it worked.
template <typename Read>
bool ReadPart(Snapshot& snapshot, std::string_view name, Read read) {
  try {
    read();
    snapshot.parts.push_back({name, std::nullopt});
    return true;
  } catch (const Error& error) {
    snapshot.parts.push_back({name, ProblemOf(error)});
    return false;
  }
}

}  // namespace exporter
