#pragma once

// The small languages that Slurm writes inside JSON strings. What is malformed throws Error(kParse).

#include <optional>
#include <string_view>

#include "model/resources.h"

namespace exporter::slurm {

// What a node has or a job holds: `gpu:h100:2(S:0-1),gpu:h200:1(IDX:2),shard:1K`. All types of GPU are
// summed; any other generic resource gets Slurm's accounting name, such as `gres/shard`.
Resources ParseGres(std::string_view list);

// The generic resources in a request: `gres:gpu:2`, `gres/gpu:h100` or `cpu=4,gres/gpu=1`.
Resources ParseGresRequest(std::string_view list);

// The memory, in bytes, in `cpu=1,mem=1.50G,node=1`.
std::optional<double> ParseTresMemory(std::string_view list);

// The number of tasks in `1-9:2,12%4`. Slurm cuts a long list short, and then this is a floor.
double CountArrayTasks(std::string_view list);

}  // namespace exporter::slurm
