#include "sources/host/gpus/reader.h"

#include "sources/host/gpus/amd.h"
#include "sources/host/gpus/nvidia.h"

namespace exporter::host {

std::optional<GpuReport> GpuReader::Read(const Folder& procfs, const Deadline& deadline) {
  if (!nvidia_ && HasNvidiaDriver(procfs)) nvidia_.emplace("NVIDIA", MakeNvidiaDriver());
  if (!amd_ && HasAmdGpu(sysfs_)) amd_.emplace("AMD", MakeAmdDriver(sysfs_));
  if (!nvidia_ && !amd_) return std::nullopt;

  const GpuReport amd = amd_ ? amd_->Report(deadline.Share(nvidia_ ? 2 : 1)) : GpuReport();
  const GpuReport nvidia = nvidia_ ? nvidia_->Report(deadline) : GpuReport();
  const auto lists_all = [](const GpuReport& part) { return !part.problem || !part.devices.empty(); };
  GpuReport report{.problem = nvidia.problem ? nvidia.problem : amd.problem,
                   .lists_all = lists_all(nvidia) && lists_all(amd)};
  // Not a sort: a GPU that never told its address must keep its place among its vendor's.
  auto next_amd = amd.devices.begin();
  for (const GpuDevice& device : nvidia.devices) {
    while (next_amd != amd.devices.end() && next_amd->pci_address < device.pci_address) {
      report.devices.push_back(*next_amd++);
    }
    report.devices.push_back(device);
  }
  report.devices.insert(report.devices.end(), next_amd, amd.devices.end());
  int number = 0;
  for (GpuDevice& device : report.devices) device.gpu.number = number++;
  return report;
}

}  // namespace exporter::host
