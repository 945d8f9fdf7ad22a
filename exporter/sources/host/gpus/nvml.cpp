#include "sources/host/gpus/nvml.h"

#include <dlfcn.h>

#include "io/error.h"

namespace exporter::host::nvml {

Library Library::Load() {
  void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) {
    throw Error(Reason::kRead, std::string("the NVIDIA driver is loaded, but not its library: ") + dlerror(),
                "Install the driver's libnvidia-ml.so.1. A container needs the NVIDIA runtime, with the "
                "`utility` capability.");
  }
  const auto find = [&](const char* name) { return dlsym(library, name); };
  const auto find_v3_or_v2 = [&](const std::string& name) {
    void* const newer = find((name + "_v3").c_str());
    return newer != nullptr ? newer : find((name + "_v2").c_str());
  };
  return {.init = {find("nvmlInit_v2")},
          .shutdown = {find("nvmlShutdown")},
          .count = {find("nvmlDeviceGetCount_v2")},
          .device_at = {find("nvmlDeviceGetHandleByIndex_v2")},
          .uuid = {find("nvmlDeviceGetUUID")},
          .name = {find("nvmlDeviceGetName")},
          .minor = {find("nvmlDeviceGetMinorNumber")},
          .pci = {find("nvmlDeviceGetPciInfo_v3")},
          .memory_v1 = {find("nvmlDeviceGetMemoryInfo")},
          .memory_v2 = {find("nvmlDeviceGetMemoryInfo_v2")},
          .milliwatts = {find("nvmlDeviceGetPowerUsage")},
          .celsius = {find("nvmlDeviceGetTemperature")},
          .utilization = {find("nvmlDeviceGetUtilizationRates")},
          .samples = {find("nvmlDeviceGetSamples")},
          .compute_processes = {find_v3_or_v2("nvmlDeviceGetComputeRunningProcesses")},
          .graphics_processes = {find_v3_or_v2("nvmlDeviceGetGraphicsRunningProcesses")},
          .mig_mode = {find("nvmlDeviceGetMigMode")},
          .mig_slots = {find("nvmlDeviceGetMaxMigDeviceCount")},
          .mig_instance_at = {find("nvmlDeviceGetMigDeviceHandleByIndex")},
          .counter_support = {find("nvmlGpmQueryDeviceSupport")},
          .counter_allocate = {find("nvmlGpmSampleAlloc")},
          .counter_free = {find("nvmlGpmSampleFree")},
          .counter_read = {find("nvmlGpmSampleGet")},
          .counter_metrics = {find("nvmlGpmMetricsGet")}};
}

}  // namespace exporter::host::nvml
