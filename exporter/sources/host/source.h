#pragma once

#include "sources/source.h"

namespace exporter::host {

// The machine that the exporter runs on: its cores, its GPUs, and what schedulers have placed there.
SourceType Type();

}  // namespace exporter::host
