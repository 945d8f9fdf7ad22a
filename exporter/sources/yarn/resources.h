#pragma once

#include "io/json.h"
#include "model/resources.h"

namespace exporter::yarn {

// A resource object; empty if absent.
Resources ReadResources(const Json& resource);

// From two plain numbers, as older replies give them.
Resources ReadVcoresAndMebibytes(const Json& vcores, const Json& mebibytes);

}  // namespace exporter::yarn
