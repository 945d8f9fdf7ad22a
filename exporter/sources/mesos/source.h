#pragma once

#include "sources/source.h"

namespace exporter::mesos {

SourceType Type();

}  // namespace exporter::mesos
