#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/deadline.h"
#include "model/snapshot.h"

namespace exporter::host {

inline constexpr std::string_view kNvidia = "nvidia";
inline constexpr std::string_view kAmd = "amd";

// A GPU, with every name that a scheduler may know it by.
struct GpuDevice {
  Gpu gpu;
  std::string pci_address;   // 0000:09:00.0
  std::optional<int> minor;  // N in /dev/nvidiaN; for AMD, its place in the order of /dev/dri/cardN.
  bool partitioned = false;  // Schedulers then number the partitions, not the GPUs.
  std::vector<std::string> instances;  // The UUIDs of its MIG instances.
  std::vector<int> pids;               // The processes that have it open.

  // The same GPU, with no reading.
  GpuDevice NamesOnly() const {
    return {.gpu = {.uuid = gpu.uuid, .vendor = gpu.vendor, .model = gpu.model},
            .pci_address = pci_address,
            .minor = minor,
            .partitioned = partitioned,
            .instances = instances};
  }
};

struct GpuReport {
  std::vector<GpuDevice> devices;  // In PCI order.
  std::optional<Problem> problem;
  bool lists_all = true;  // False while a driver has yet to name its GPUs.
};

// How often a GPU that tells only its present load is asked. It does not divide a second, so that it
// cannot keep missing a load with a round period.
inline constexpr Duration kInstantPeriod{190};
// A longer pause between two such samples leaves too much of the window unseen.
inline constexpr Duration kMaxInstantPause = std::chrono::seconds(2);

// The mean of evenly spaced percentages over one window, as a ratio.
class WindowMean {
 public:
  // A missing sample spoils the window: the load may have been just then.
  void Add(std::optional<double> percent) {
    whole_ = whole_ && percent && *percent <= 100;
    sum_ += percent.value_or(0);
    ++count_;
  }
  // Ends the window and starts the next. The first has no start, and so no mean.
  std::optional<double> Take() {
    const auto mean = whole_ && count_ > 0 ? std::optional(sum_ / count_ / 100) : std::nullopt;
    sum_ = count_ = 0;
    whole_ = true;
    return mean;
  }

 private:
  double sum_ = 0;
  double count_ = 0;
  bool whole_ = false;
};

// One vendor's GPUs. Its calls may hang, so they are made by a GpuSampler.
class GpuDriver {
 public:
  virtual ~GpuDriver() = default;

  // Collects utilization between reports. Returns how soon it should be called again.
  virtual Duration Sample() = 0;
  // Follows a Sample(). Utilization is averaged over the time since the last report.
  virtual GpuReport Report() = 0;
};

}  // namespace exporter::host
