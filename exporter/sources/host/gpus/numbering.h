#pragma once

#include <cstdint>
#include <optional>

#include "sources/host/gpus/driver.h"
#include "sources/host/tenant.h"

namespace exporter::host {

// The order in which gres.conf lists the GPUs, and so what Slurm's numbers mean.
enum class SlurmGpuOrder : std::uint8_t { kUnknown, kPci, kMinor };

// The number of the GPU that a tenant's claim means. Nothing if it could be either of two: a wrong GPU
// would give the tenant another's use. The GPUs of the tenant around it must be known already.
std::optional<int> ResolveClaim(const GpuClaim& claim, const Tenant& tenant, const GpuReport& report,
                                SlurmGpuOrder slurm_order);

}  // namespace exporter::host
