#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "sources/hyperqueue/messages.h"

namespace exporter::hyperqueue {

// A worker's newest overview, with its loads replaced by their means over a window.
struct Reading {
  Overview overview;  // Its holds are in order of task.
  std::optional<double>
      opened_seconds;  // On the server's clock. Unset, like the loads, before a first window.
};

// By worker id.
using Readings = std::map<std::uint32_t, std::shared_ptr<const Reading>>;

// Averages one worker's overviews from poll to poll, in constant memory. A window runs from the overview
// that closed the last one to the newest; a hold is steady if it is in all of them. The first overview
// only opens a window, because its loads average over an unknown past.
class Window {
 public:
  void Add(Overview overview);
  bool HasLoads() const { return samples_ > 0; }
  // With no overview since the last call, gives the same again. Null before the first overview.
  std::shared_ptr<const Reading> Close();

 private:
  void Open();
  void MarkSteady(Overview& next) const;
  void AddLoads();

  std::optional<Overview> latest_;
  double opened_seconds_ = 0;
  std::size_t samples_ = 0;
  std::vector<double> cpu_sums_;
  std::vector<double> gpu_sums_;
  // A worker reports 0% for a GPU whose tool says "N/A", so 0% counts only on one that was seen busy.
  std::vector<bool> gpu_was_busy_;
  std::shared_ptr<const Reading> reading_;
};

}  // namespace exporter::hyperqueue
