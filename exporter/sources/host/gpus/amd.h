#pragma once

#include <memory>
#include <string>

#include "sources/host/gpus/driver.h"

namespace exporter::host {

bool HasAmdGpu(const std::string& sysfs);

std::unique_ptr<GpuDriver> MakeAmdDriver(const std::string& sysfs);

}  // namespace exporter::host
