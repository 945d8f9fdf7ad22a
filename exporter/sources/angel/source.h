#pragma once

#include "sources/source.h"

namespace exporter::angel {

SourceType Type();

}  // namespace exporter::angel
