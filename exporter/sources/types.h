#pragma once

#include <vector>

#include "sources/source.h"

namespace exporter {

std::vector<SourceType> SourceTypes();

}  // namespace exporter
