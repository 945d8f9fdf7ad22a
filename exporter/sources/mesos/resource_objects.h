#pragma once

// Mesos's resource objects, such as {"cpus": 4, "mem": 15026, "ports": "[31000-32000]"}.

#include "io/json.h"
#include "model/resources.h"

namespace exporter::mesos {

// Mesos counts in thousandths, so a smaller difference is residue from adding doubles.
inline constexpr double kResidue = 0.0005;

// The firm scalars of an object that may leave any of them out, as a quota does.
Resources ReadQuantities(const Json& object);

// The same for an object that always names `cpus` and `mem`.
Resources ReadResources(const Json& object);

// The scalars that the agent may take back (`cpus_revocable`), under their plain names.
Resources ReadRevocable(const Json& object);

}  // namespace exporter::mesos
