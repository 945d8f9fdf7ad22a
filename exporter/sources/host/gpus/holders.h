#pragma once

#include <vector>

#include "sources/host/gpus/numbering.h"
#include "sources/host/tenant_index.h"

namespace exporter::host {

// Works out who holds each GPU, from what the schedulers say and from the processes that have it open.
// Sets the node's GPUs, and each tenant's GPUs and its use of them. `managed` is as in AddAllocations().
void AssignGpus(Snapshot& snapshot, GpuReport report, std::vector<Tenant>& tenants, const TenantIndex& index,
                SlurmGpuOrder slurm_order, bool managed);

}  // namespace exporter::host
