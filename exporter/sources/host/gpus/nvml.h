#pragma once

// The little of NVIDIA's management library that is used here. It is loaded at run time, so one program
// serves hosts with and without it.

#include <array>
#include <cstdint>

namespace exporter::host::nvml {

enum Result : int {
  kSuccess = 0,
  kNotSupported = 3,
  kNoPermission = 4,
  kNotFound = 6,
  kInsufficientSize = 7,
  kFunctionNotFound = 13,
  kGpuIsLost = 15,
  kResetRequired = 16,
  kUnknown = 999,
};

using Device = struct OpaqueDevice*;
using CounterSample = struct OpaqueCounterSample*;

inline constexpr unsigned kTextBytes = 96;
inline constexpr int kDieTemperature = 0;

struct PciInfo {
  std::array<char, 16> legacy_bus_id;
  unsigned domain;
  unsigned bus;
  unsigned device;
  unsigned device_id;
  unsigned subsystem_id;
  std::array<char, 32> bus_id;
};

// `used` includes what the driver reserves.
struct MemoryV1 {
  std::uint64_t total;
  std::uint64_t free;
  std::uint64_t used;
};

struct MemoryV2 {
  unsigned version = 0x02000028;
  std::uint64_t total = 0;
  std::uint64_t reserved = 0;
  std::uint64_t free = 0;
  std::uint64_t used = 0;
};

struct Utilization {
  unsigned gpu;
  unsigned memory;
};

enum SampleKind : int { kGpuSamples = 1 };

struct Sample {
  std::uint64_t microseconds;
  unsigned percent;  // The start of an 8-byte union.
};

// A process entry starts with the pid, and has this many 32-bit words.
inline constexpr unsigned kProcessWords = 6;
inline constexpr unsigned kOversizedProcessWords = 8;  // As some R535 drivers write it.

struct CounterSupport {
  unsigned version = 1;
  unsigned supported = 0;
};

inline constexpr unsigned kMultiprocessorActivity = 2;

struct CounterMetric {
  unsigned id = 0;
  Result result = kUnknown;
  double percent = 0;
  std::array<char*, 3> names{};
};

struct CounterQuery {
  unsigned version = 1;
  unsigned count = 1;
  CounterSample before = nullptr;
  CounterSample after = nullptr;
  std::array<CounterMetric, 512> metrics{};  // The array grows with each release; 13.2 has 333.
};

// A function of the library. Calling one that an older driver lacks gives kFunctionNotFound.
template <typename... Arguments>
struct Function {
  void* address = nullptr;

  Result operator()(Arguments... arguments) const {
    using Pointer = Result (*)(Arguments...);
    return address != nullptr ? reinterpret_cast<Pointer>(address)(arguments...) : kFunctionNotFound;
  }
};

struct Library {
  // Throws Error. The library stays loaded for good, since it starts threads of its own.
  static Library Load();

  Function<> init;
  Function<> shutdown;
  Function<unsigned*> count;
  Function<unsigned, Device*> device_at;
  Function<Device, char*, unsigned> uuid;
  Function<Device, char*, unsigned> name;
  Function<Device, unsigned*> minor;
  Function<Device, PciInfo*> pci;
  Function<Device, MemoryV1*> memory_v1;
  Function<Device, MemoryV2*> memory_v2;
  Function<Device, unsigned*> milliwatts;
  Function<Device, int, unsigned*> celsius;
  Function<Device, Utilization*> utilization;
  Function<Device, SampleKind, std::uint64_t, int*, unsigned*, Sample*> samples;
  Function<Device, unsigned*, std::uint32_t*> compute_processes;
  Function<Device, unsigned*, std::uint32_t*> graphics_processes;
  Function<Device, unsigned*, unsigned*> mig_mode;
  Function<Device, unsigned*> mig_slots;
  Function<Device, unsigned, Device*> mig_instance_at;
  // Performance counters (GPM), from Hopper on.
  Function<Device, CounterSupport*> counter_support;
  Function<CounterSample*> counter_allocate;
  Function<CounterSample> counter_free;
  Function<Device, CounterSample> counter_read;
  Function<CounterQuery*> counter_metrics;
};

}  // namespace exporter::host::nvml
