#include "sources/host/gpus/nvidia.h"

#include <algorithm>
#include <list>

#include "io/error.h"
#include "sources/host/gpus/nvidia_gpu.h"

namespace exporter::host {
namespace {

// From initializing the library to shutting it down.
class NvmlSession {
 public:
  // `known` are the GPUs of an earlier session. Throws Error.
  explicit NvmlSession(const std::vector<GpuDevice>& known) : library_(nvml::Library::Load()) {
    if (const nvml::Result result = library_.init(); result != nvml::kSuccess) {
      throw Error(
          Reason::kRead, "NVIDIA's library does not start: NVML error " + std::to_string(result),
          "See what `nvidia-smi` says, as the exporter's user. After an upgrade of the driver, reboot.");
    }
    unsigned count = 0;
    library_.count(&count);
    // If the number has changed, an index no longer says which of the known ones a GPU is.
    for (unsigned index = 0; index < count; ++index) {
      gpus_.emplace_back(library_, index, known.size() == count ? known[index].NamesOnly() : GpuDevice());
    }
  }
  NvmlSession(const NvmlSession&) = delete;
  NvmlSession& operator=(const NvmlSession&) = delete;
  ~NvmlSession() {
    gpus_.clear();
    library_.shutdown();
  }

  std::list<NvidiaGpu>& gpus() { return gpus_; }

 private:
  nvml::Library library_;
  std::list<NvidiaGpu> gpus_;
};

class NvidiaDriver : public GpuDriver {
 public:
  Duration Sample() override {
    Duration pause = kBufferPeriod;
    try {
      if (!session_) session_.emplace(devices_);
      for (NvidiaGpu& gpu : session_->gpus()) pause = std::min(pause, gpu.Sample());
    } catch (const Error& error) {
      failure_ = ProblemOf(error);
      pause = std::chrono::hours(1);  // The next poll tries again.
    }
    return pause;
  }

  GpuReport Report() override {
    if (!session_) {
      for (GpuDevice& device : devices_) device = device.NamesOnly();
      return {devices_, failure_};
    }
    devices_.clear();
    for (NvidiaGpu& gpu : session_->gpus()) devices_.push_back(gpu.Report());
    GpuReport report{.devices = devices_};
    if (std::any_of(devices_.begin(), devices_.end(), [](const GpuDevice& each) { return !each.gpu.up; })) {
      report.problem = {"some NVIDIA GPUs may not be opened",
                        "Let the exporter open every /dev/nvidia* device."};
    }
    // Only a new session finds GPUs again after a reset, or finds the first.
    if (std::none_of(devices_.begin(), devices_.end(),
                     [](const GpuDevice& each) { return each.gpu.up == true; })) {
      session_.reset();
    }
    return report;
  }

 private:
  std::optional<NvmlSession> session_;
  std::vector<GpuDevice> devices_;
  Problem failure_;
};

}  // namespace

bool HasNvidiaDriver(const Folder& procfs) { return procfs.Has("driver/nvidia"); }

std::unique_ptr<GpuDriver> MakeNvidiaDriver() { return std::make_unique<NvidiaDriver>(); }

}  // namespace exporter::host
