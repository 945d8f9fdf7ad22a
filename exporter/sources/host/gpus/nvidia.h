#pragma once

#include <memory>

#include "sources/host/folder.h"
#include "sources/host/gpus/driver.h"

namespace exporter::host {

// Whether the kernel module is loaded. Starting the library without it might load it.
bool HasNvidiaDriver(const Folder& procfs);

std::unique_ptr<GpuDriver> MakeNvidiaDriver();

}  // namespace exporter::host
