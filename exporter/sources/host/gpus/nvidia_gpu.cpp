#include "sources/host/gpus/nvidia_gpu.h"

#include <algorithm>
#include <cstdio>

namespace exporter::host {
namespace {

using nvml::kSuccess;

bool MeansDown(nvml::Result result) {
  return result == nvml::kGpuIsLost || result == nvml::kResetRequired || result == nvml::kUnknown;
}

std::string TextOf(const nvml::Function<nvml::Device, char*, unsigned>& get, nvml::Device device) {
  std::array<char, nvml::kTextBytes + 1> text{};
  return get(device, text.data(), nvml::kTextBytes) == kSuccess ? text.data() : "";
}

std::string PciAddressOf(const nvml::PciInfo& pci) {
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%04x:%02x:%02x.0", pci.domain, pci.bus, pci.device);
  return text.data();
}

// Nothing unless each entry of this size starts with a possible pid.
std::optional<std::vector<int>> PidsIn(const std::vector<std::uint32_t>& words, std::size_t count,
                                       std::size_t entry_words) {
  constexpr std::uint32_t kMaxPid = 1U << 22;
  std::vector<int> pids;
  for (std::size_t entry = 0; entry < count; ++entry) {
    const std::uint32_t pid = words[entry * entry_words];
    if (pid == 0 || pid > kMaxPid) return std::nullopt;
    pids.push_back(static_cast<int>(pid));
  }
  return pids;
}

std::vector<int> ListProcesses(const nvml::Function<nvml::Device, unsigned*, std::uint32_t*>& list,
                               nvml::Device device) {
  constexpr unsigned kMaxProcesses = 1U << 14;
  for (unsigned room = 64; room <= kMaxProcesses; room *= 4) {
    std::vector<std::uint32_t> words(std::size_t{room} * nvml::kOversizedProcessWords * 2);
    unsigned count = room;
    const nvml::Result result = list(device, &count, words.data());
    if (result == nvml::kInsufficientSize) continue;
    if (result != kSuccess || count > room) break;
    auto pids = PidsIn(words, count, nvml::kProcessWords);
    if (!pids) pids = PidsIn(words, count, nvml::kOversizedProcessWords);
    return pids.value_or(std::vector<int>());
  }
  return {};
}

void AddProcesses(const nvml::Library& library, nvml::Device device, std::vector<int>& pids) {
  for (const auto& list : {library.compute_processes, library.graphics_processes}) {
    for (const int pid : ListProcesses(list, device)) pids.push_back(pid);
  }
}

}  // namespace

NvidiaGpu::NvidiaGpu(const nvml::Library& library, unsigned index, GpuDevice known)
    : library_(&library), index_(index), names_(std::move(known)) {
  names_.gpu.vendor = kNvidia;
  Open();
}

NvidiaGpu::~NvidiaGpu() {
  for (const nvml::CounterSample sample : counters_) {
    if (sample != nullptr) library_->counter_free(sample);
  }
}

void NvidiaGpu::Open() {
  opened_ = library_->device_at(index_, &handle_);
  const std::string uuid = opened_ == kSuccess ? TextOf(library_->uuid, handle_) : "";
  if (uuid.empty()) {
    if (opened_ == kSuccess) opened_ = nvml::kUnknown;
    return;
  }
  names_.gpu.uuid = uuid;
  names_.gpu.model = TextOf(library_->name, handle_);
  if (unsigned minor = 0; library_->minor(handle_, &minor) == kSuccess)
    names_.minor = static_cast<int>(minor);
  if (nvml::PciInfo pci{}; library_->pci(handle_, &pci) == kSuccess) names_.pci_address = PciAddressOf(pci);
  if (nvml::CounterSupport support;
      library_->counter_support(handle_, &support) == kSuccess && support.supported != 0) {
    for (nvml::CounterSample& sample : counters_) library_->counter_allocate(&sample);
  }
}

Duration NvidiaGpu::Sample() {
  if (opened_ != kSuccess) return kBufferPeriod;
  const Clock::time_point now = Clock::now();
  const Clock::duration pause = now - std::exchange(sampled_at_, now);
  if (DrainSamples() != nvml::kNotSupported) {
    if (pause > 2 * kBufferPeriod) load_.Add(std::nullopt);  // The buffer may have run over.
    return kBufferPeriod;
  }
  // Some GPUs keep no samples, and under MIG there is no utilization at all.
  nvml::Utilization instant{};
  const bool known = library_->utilization(handle_, &instant) == kSuccess;
  load_.Add(known && pause < kMaxInstantPause ? std::optional(instant.gpu) : std::nullopt);
  return known ? kInstantPeriod : kBufferPeriod;
}

nvml::Result NvidiaGpu::DrainSamples() {
  std::array<nvml::Sample, 256> samples{};
  unsigned count = samples.size();
  int type = 0;
  const std::uint64_t seen = last_sample_microseconds_;
  const nvml::Result result =
      library_->samples(handle_, nvml::kGpuSamples, seen, &type, &count, samples.data());
  if (result == kSuccess) {
    for (std::size_t index = 0; index < std::min<std::size_t>(count, samples.size()); ++index) {
      if (samples[index].microseconds > seen) load_.Add(samples[index].percent);
      last_sample_microseconds_ = std::max(last_sample_microseconds_, samples[index].microseconds);
    }
  } else if (result != nvml::kNotFound && result != nvml::kNotSupported) {
    load_.Add(std::nullopt);
  }
  return result;
}

GpuDevice NvidiaGpu::Report() {
  if (opened_ != kSuccess) Open();
  const std::optional<double> utilization = load_.Take();
  GpuDevice device = names_;
  Gpu& gpu = device.gpu;
  if (opened_ == nvml::kNoPermission) return device;
  gpu.up = opened_ == kSuccess && !MeansDown(ReadMemory(gpu));
  if (!*gpu.up) {
    has_older_counters_ = false;
    return device;
  }

  if (unsigned power = 0; library_->milliwatts(handle_, &power) == kSuccess) gpu.power_watts = power / 1000.0;
  if (unsigned heat = 0; library_->celsius(handle_, nvml::kDieTemperature, &heat) == kSuccess) {
    gpu.temperature_celsius = heat;
  }
  ReadInstances(device);
  if (device.partitioned) return device;
  AddProcesses(*library_, handle_, device.pids);
  gpu.utilization = utilization;
  gpu.compute_activity = ComputeActivity();
  return device;
}

nvml::Result NvidiaGpu::ReadMemory(Gpu& gpu) const {
  nvml::MemoryV2 memory;
  nvml::Result result = library_->memory_v2(handle_, &memory);
  if (result == nvml::kFunctionNotFound) {  // Before driver 510.
    nvml::MemoryV1 older{};
    result = library_->memory_v1(handle_, &older);
    memory = {.total = older.total, .used = older.used};
  }
  if (result == kSuccess) {
    gpu.memory_capacity_bytes = memory.total;
    gpu.memory_used_bytes = memory.used;
  }
  return result;
}

// Handles to instances go stale when the GPU is partitioned anew, so none is kept.
void NvidiaGpu::ReadInstances(GpuDevice& device) const {
  unsigned mode = 0;
  unsigned pending_mode = 0;
  device.partitioned = library_->mig_mode(handle_, &mode, &pending_mode) == kSuccess && mode != 0;
  device.instances.clear();
  unsigned slots = 0;
  if (!device.partitioned || library_->mig_slots(handle_, &slots) != kSuccess) return;
  for (unsigned slot = 0; slot < slots; ++slot) {
    nvml::Device instance = nullptr;
    if (library_->mig_instance_at(handle_, slot, &instance) != kSuccess) continue;
    device.instances.push_back(TextOf(library_->uuid, instance));
    AddProcesses(*library_, instance, device.pids);
  }
}

std::optional<double> NvidiaGpu::ComputeActivity() {
  if (counters_[0] == nullptr || counters_[1] == nullptr) return std::nullopt;
  std::swap(counters_[0], counters_[1]);
  const bool has_newer = library_->counter_read(handle_, counters_[1]) == kSuccess;
  if (!std::exchange(has_older_counters_, has_newer) || !has_newer) return std::nullopt;

  nvml::CounterQuery query{.before = counters_[0], .after = counters_[1]};
  nvml::CounterMetric& metric = query.metrics.front();
  metric.id = nvml::kMultiprocessorActivity;
  const bool known =
      library_->counter_metrics(&query) == kSuccess && metric.result == kSuccess && metric.percent >= 0;
  return known ? std::optional(std::min(1.0, metric.percent / 100)) : std::nullopt;
}

}  // namespace exporter::host
