#include "sources/host/gpus/amd.h"

#include <map>

#include "model/text.h"
#include "sources/host/folder.h"
#include "sources/host/kernel_text.h"

namespace exporter::host {
namespace {

struct AmdCard {
  std::string path;  // Of its device folder.
  std::string pci_address;
};

// By card number.
std::map<int, AmdCard> FindAmdCards(const std::string& sysfs) {
  std::map<int, AmdCard> cards;
  const std::string path = sysfs + "/class/drm/";
  const Folder drm(path);
  for (const Folder::Entry& entry : drm.Entries()) {
    const auto number = IdAfter("card", entry.name);  // Not a connector, such as card1-DP-1.
    const std::string uevent = number ? drm.Text(entry.name + "/device/uevent").value_or("") : "";
    const auto address = LineAfter(uevent, "PCI_SLOT_NAME=");
    if (address && LineAfter(uevent, "DRIVER=") == "amdgpu") {
      cards[*number] = {path + entry.name + "/device", std::string(*address)};
    }
  }
  return cards;
}

// A GPU that is asleep is idle, and reading its sensors would wake it.
bool IsAsleep(const Folder& device) { return device.Line("power/runtime_status") == "suspended"; }

void ReadAmdSensors(const Folder& device, Gpu& gpu) {
  const Folder monitors(device, "hwmon");
  for (const Folder::Entry& entry : monitors.Entries()) {
    const Folder sensors(monitors, entry.name);
    auto microwatts = sensors.Count("power1_average");
    if (!microwatts) microwatts = sensors.Count("power1_input");
    if (microwatts) gpu.power_watts = *microwatts / 1e6;
    if (const auto millidegrees = sensors.Count("temp1_input")) gpu.temperature_celsius = *millidegrees / 1e3;
  }
}

class AmdGpu {
 public:
  void Identify(const AmdCard& card, int place) {
    folder_ = Folder(card.path);
    names_.pci_address = card.pci_address;
    names_.minor = place;
    names_.gpu.vendor = kAmd;
    names_.gpu.uuid = folder_.Line("unique_id").value_or(names_.gpu.uuid);
    names_.gpu.model = Trim(folder_.Line("product_name").value_or(names_.gpu.model));
    names_.partitioned = folder_.Line("current_compute_partition").value_or("SPX") != "SPX";
  }

  void Sample(bool late) {
    const bool asleep = IsAsleep(folder_);
    const auto busy = asleep ? 0 : folder_.Count("gpu_busy_percent");
    answers_ = busy.has_value();
    load_.Add(late ? std::nullopt : busy);
  }

  GpuDevice Report() {
    GpuDevice device = names_;
    Gpu& gpu = device.gpu;
    gpu.utilization = load_.Take();
    gpu.memory_capacity_bytes = folder_.Count("mem_info_vram_total");
    gpu.memory_used_bytes = folder_.Count("mem_info_vram_used");
    if (!IsAsleep(folder_)) ReadAmdSensors(folder_, gpu);
    // Any one file may be missing on a sound GPU. A lost one still tells the size of its memory.
    gpu.up = answers_ || gpu.power_watts || gpu.temperature_celsius;
    return device;
  }

 private:
  Folder folder_;
  GpuDevice names_;
  WindowMean load_;
  bool answers_ = false;
};

class AmdDriver : public GpuDriver {
 public:
  explicit AmdDriver(std::string sysfs) : sysfs_(std::move(sysfs)) {}

  Duration Sample() override {
    if (gpus_.empty()) Discover();
    const Clock::time_point now = Clock::now();
    const bool late = now - std::exchange(sampled_at_, now) > kMaxInstantPause;
    for (auto& [address, gpu] : gpus_) gpu.Sample(late);
    return kInstantPeriod;
  }

  GpuReport Report() override {
    GpuReport report;
    for (auto& [address, gpu] : gpus_) report.devices.push_back(gpu.Report());
    Discover();
    return report;
  }

 private:
  // A card that has vanished stays listed, as down.
  void Discover() {
    int place = 0;
    for (const auto& [number, card] : FindAmdCards(sysfs_)) gpus_[card.pci_address].Identify(card, place++);
  }

  std::string sysfs_;
  std::map<std::string, AmdGpu> gpus_;  // By PCI address.
  Clock::time_point sampled_at_;
};

}  // namespace

bool HasAmdGpu(const std::string& sysfs) { return !FindAmdCards(sysfs).empty(); }

std::unique_ptr<GpuDriver> MakeAmdDriver(const std::string& sysfs) {
  return std::make_unique<AmdDriver>(sysfs);
}

}  // namespace exporter::host
