#pragma once

#include "io/json.h"
#include "model/snapshot.h"

namespace exporter::slurm {

struct NodeRecord {
  Node node;
  double cpus_per_core = 1;
};

// One record of `/nodes`, in any API version. Throws Error(kParse).
NodeRecord ReadNode(const Json& record);

}  // namespace exporter::slurm
