#pragma once

#include <array>
#include <cstdint>

#include "sources/host/gpus/driver.h"
#include "sources/host/gpus/nvml.h"

namespace exporter::host {

// The driver keeps about 14 s of utilization samples.
inline constexpr Duration kBufferPeriod = std::chrono::seconds(5);

// One NVIDIA GPU, for as long as the library stays initialized.
class NvidiaGpu {
 public:
  // `known` names it until it can name itself.
  NvidiaGpu(const nvml::Library& library, unsigned index, GpuDevice known);
  NvidiaGpu(const NvidiaGpu&) = delete;
  NvidiaGpu& operator=(const NvidiaGpu&) = delete;
  ~NvidiaGpu();

  // As in GpuDriver.
  Duration Sample();
  GpuDevice Report();

 private:
  void Open();
  nvml::Result DrainSamples();
  nvml::Result ReadMemory(Gpu& gpu) const;
  void ReadInstances(GpuDevice& device) const;
  std::optional<double> ComputeActivity();

  const nvml::Library* library_;
  unsigned index_;
  nvml::Device handle_ = nullptr;
  nvml::Result opened_ = nvml::kUnknown;
  GpuDevice names_;
  WindowMean load_;
  std::uint64_t last_sample_microseconds_ = 0;
  Clock::time_point sampled_at_;
  std::array<nvml::CounterSample, 2> counters_{};  // The older, then the newer.
  bool has_older_counters_ = false;
};

}  // namespace exporter::host
