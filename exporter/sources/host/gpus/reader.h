#pragma once

#include <optional>
#include <string>

#include "sources/host/folder.h"
#include "sources/host/gpus/sampler.h"

namespace exporter::host {

// Reads the GPUs of all vendors. A host without any costs no thread and no library.
class GpuReader {
 public:
  explicit GpuReader(std::string sysfs) : sysfs_(std::move(sysfs)) {}

  // The GPUs are numbered in PCI order. Nothing if the host has no GPU driver.
  std::optional<GpuReport> Read(const Folder& procfs, const Deadline& deadline);

 private:
  std::string sysfs_;
  std::optional<GpuSampler> nvidia_;
  std::optional<GpuSampler> amd_;
};

}  // namespace exporter::host
