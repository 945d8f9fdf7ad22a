#pragma once

#include "model/snapshot.h"

namespace exporter::yarn {

// Set-ups under which YARN's figures mean less than they seem to.
void AddWarnings(Snapshot& snapshot);

}  // namespace exporter::yarn
