#pragma once

// YuniKorn's resource maps, such as {"vcore": 1500, "memory": 4294967296, "nvidia.com/gpu": 1}.

#include "io/json.h"
#include "model/resources.h"

namespace exporter::yunikorn {

// A limit, guarantee or capacity: what is absent is not set, and 0 means none may be had.
Resources ReadLimit(const Json& map);

// What is held or asked for: what is absent is 0, which is written out for CPU and memory.
Resources ReadAmount(const Json& map);

// Rounds a sum to whole millicores, so that it does not depend on the order of its terms.
void RoundToMillicores(Resources& sum);

}  // namespace exporter::yunikorn
