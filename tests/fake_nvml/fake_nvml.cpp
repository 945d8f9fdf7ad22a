// A stand-in for libnvidia-ml.so.1. It shares no declaration with the exporter: it writes each field at its
// offset in NVIDIA's nvml.h, so that a wrong layout there shows.
//
// The folder in FAKE_NVML scripts it, one file for each value, read anew at each call (see support/nvml.py).

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int kNotSupported = 3;
constexpr int kNotFound = 6;
constexpr int kInsufficientSize = 7;
constexpr int kVersionMismatch = 25;
constexpr int kGpuUtilizationSamples = 1;
constexpr std::uint64_t kSampleMicroseconds = 200'000;
constexpr std::uint64_t kSamplesKept = 71;

// GPU g is g + 1; its MIG instance i is that plus 100 x (i + 1).
using Handle = std::uintptr_t;

struct Counters {
  Handle device = 0;
  std::uint64_t microseconds = 0;
};

std::string Text(const std::string& name) {
  std::ifstream file(std::string(std::getenv("FAKE_NVML")) + "/" + name);
  std::string line;
  std::getline(file, line);
  return line;
}

std::string Text(Handle device, const std::string& name) {
  const std::string instance = device > 100 ? "mig" + std::to_string(device / 100 - 1) + "/" : "";
  return Text(std::to_string(device % 100 - 1) + "/" + instance + name);
}

std::uint64_t Number(const std::string& text) { return std::strtoull(text.c_str(), nullptr, 10); }

std::vector<std::uint64_t> Numbers(const std::string& text) {
  std::vector<std::uint64_t> numbers;
  char* end = nullptr;
  for (const char* next = text.c_str(); *next != '\0'; next = end)
    numbers.push_back(std::strtoull(next, &end, 10));
  return numbers;
}

bool Is(Handle device, const std::string& flag) { return Number(Text(device, flag)) != 0; }

int Fault(Handle device) {
  while (Number(Text("hung")) != 0) std::this_thread::sleep_for(std::chrono::milliseconds(50));
  return static_cast<int>(Number(Text(device, "error")));
}

template <typename Value>
void Put(void* structure, std::size_t offset, Value value) {
  std::memcpy(static_cast<char*>(structure) + offset, &value, sizeof value);
}

template <typename Value>
Value Get(const void* structure, std::size_t offset) {
  Value value{};
  std::memcpy(&value, static_cast<const char*>(structure) + offset, sizeof(Value));
  return value;
}

int GetText(Handle device, const std::string& name, char* text, unsigned size) {
  if (const int fault = Fault(device)) return fault;
  const std::string value = Text(device, name);
  if (value.size() >= size) return kInsufficientSize;
  std::memcpy(text, value.c_str(), value.size() + 1);
  return 0;
}

int GetNumber(Handle device, const std::string& name, unsigned* number) {
  if (const int fault = Fault(device)) return fault;
  if (Text(device, name).empty()) return kNotSupported;
  *number = Number(Text(device, name));
  return 0;
}

std::uint64_t Now() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::microseconds(1);
}

// `load` is a cycle of percentages, one for each second.
unsigned LoadAt(Handle device, std::uint64_t microseconds) {
  const std::vector<std::uint64_t> cycle = Numbers(Text(device, "load"));
  return cycle[microseconds / 1'000'000 % cycle.size()];
}

}  // namespace

extern "C" {

int nvmlInit_v2() { return static_cast<int>(Number(Text("init_error"))); }

int nvmlShutdown() { return 0; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = Number(Text("count"));
  return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, Handle* device) {
  *device = index + 1;
  return Fault(*device);
}

int nvmlDeviceGetUUID(Handle device, char* text, unsigned size) {
  return GetText(device, "uuid", text, size);
}

int nvmlDeviceGetName(Handle device, char* text, unsigned size) {
  return GetText(device, "name", text, size);
}

int nvmlDeviceGetMinorNumber(Handle device, unsigned* minor) { return GetNumber(device, "minor", minor); }

int nvmlDeviceGetPowerUsage(Handle device, unsigned* power) { return GetNumber(device, "milliwatts", power); }

int nvmlDeviceGetTemperature(Handle device, int /*sensor*/, unsigned* heat) {
  return GetNumber(device, "celsius", heat);
}

int nvmlDeviceGetPciInfo_v3(Handle device, void* pci) {
  std::memset(pci, 0, 68);
  Put<std::uint32_t>(pci, 20, Number(Text(device, "bus")));
  return Fault(device);
}

int nvmlDeviceGetMemoryInfo_v2(Handle device, void* memory) {
  if (Get<std::uint32_t>(memory, 0) != (2U << 24 | 40U)) return kVersionMismatch;
  Put(memory, 8, Number(Text(device, "memory_total")));
  Put<std::uint64_t>(memory, 16, 615U << 20);
  Put(memory, 32, Number(Text(device, "memory_used")));
  return Fault(device);
}

int nvmlDeviceGetUtilizationRates(Handle device, void* rates) {
  if (Is(device, "mig")) return kNotSupported;
  Put(rates, 0, LoadAt(device, Now()));
  Put(rates, 4, LoadAt(device, Now()) / 2);
  return Fault(device);
}

int nvmlDeviceGetSamples(Handle device, int kind, std::uint64_t seen, int* type, unsigned* count,
                         void* samples) {
  if (const int fault = Fault(device)) return fault;
  if (kind != kGpuUtilizationSamples || Is(device, "mig") || Is(device, "keeps_no_samples"))
    return kNotSupported;
  const std::uint64_t newest = Now() / kSampleMicroseconds;
  const unsigned room = *count;
  *type = 1;
  *count = 0;
  for (auto tick = std::max(newest - kSamplesKept, seen / kSampleMicroseconds) + 1;
       tick <= newest && *count < room; ++tick) {
    const std::size_t offset = std::size_t{16} * (*count)++;
    Put(samples, offset, tick * kSampleMicroseconds);
    Put(samples, offset + 8, LoadAt(device, tick * kSampleMicroseconds));
  }
  return *count > 0 ? 0 : kNotFound;
}

int nvmlDeviceGetComputeRunningProcesses_v3(Handle device, unsigned* count, void* processes) {
  if (const int fault = Fault(device)) return fault;
  const std::vector<std::uint64_t> pids = Numbers(Text(device, "pids"));
  const bool fits = pids.size() <= *count;
  *count = pids.size();
  if (!fits) return kInsufficientSize;
  const std::size_t size = Number(Text("process_entry_bytes"));
  std::memset(processes, 0, size * pids.size());
  for (std::size_t index = 0; index < pids.size(); ++index) {
    Put<std::uint32_t>(processes, size * index, pids[index]);
    Put<std::uint64_t>(processes, size * index + 8, 1U << 20);
    Put<std::uint64_t>(processes, size * index + 16, UINT64_MAX);
  }
  return 0;
}

int nvmlDeviceGetMigMode(Handle device, unsigned* mode, unsigned* pending) {
  *mode = *pending = Is(device, "mig") ? 1 : 0;
  return Fault(device);
}

int nvmlDeviceGetMaxMigDeviceCount(Handle device, unsigned* count) {
  *count = 7;
  return Fault(device);
}

int nvmlDeviceGetMigDeviceHandleByIndex(Handle device, unsigned index, Handle* instance) {
  *instance = device + 100 * (index + 1);
  return Text(*instance, "uuid").empty() ? kNotFound : 0;
}

int nvmlGpmQueryDeviceSupport(Handle device, void* support) {
  Put<std::uint32_t>(support, 4, Text(device, "activity").empty() ? 0 : 1);
  return Get<std::uint32_t>(support, 0) == 1 ? Fault(device) : kVersionMismatch;
}

int nvmlGpmSampleAlloc(Counters** sample) {
  *sample = new Counters;
  return 0;
}

int nvmlGpmSampleFree(Counters* sample) {
  delete sample;
  return 0;
}

int nvmlGpmSampleGet(Handle device, Counters* sample) {
  *sample = {device, Now()};
  return Fault(device);
}

int nvmlGpmMetricsGet(void* query) {
  if (Get<std::uint32_t>(query, 0) != 1) return kVersionMismatch;
  const auto* before = static_cast<const Counters*>(Get<void*>(query, 8));
  const auto* after = static_cast<const Counters*>(Get<void*>(query, 16));
  const bool valid = before->device == after->device && before->microseconds < after->microseconds;
  Put<int>(query, 28, valid && Get<std::uint32_t>(query, 24) == 2 ? 0 : kNotSupported);
  Put(query, 32, static_cast<double>(Number(Text(after->device, "activity"))));
  return 0;
}

}  // extern "C"
