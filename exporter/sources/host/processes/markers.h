#pragma once

#include <optional>

#include "sources/host/procfs.h"
#include "sources/host/tenant.h"

namespace exporter::host {

// The tenant that an environment marks its process as part of, with all that the variables say of it. Its
// `origin` tells apart two runs of one task.
using Marker = std::optional<Tenant> (*)(const Environment& environment);

std::optional<Tenant> YarnContainerOf(const Environment& environment);
std::optional<Tenant> HyperQueueTaskOf(const Environment& environment);

}  // namespace exporter::host
