#pragma once

#include <vector>

#include "io/json.h"
#include "model/snapshot.h"

namespace exporter::yarn {

struct Containers {
  std::vector<Allocation> allocations;  // One per application.
  double skipped = 0;
};

// A NodeManager's `/containers`.
Containers ReadContainers(const Json& reply);

}  // namespace exporter::yarn
