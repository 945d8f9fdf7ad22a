#pragma once

#include "sources/source.h"

namespace exporter::hyperqueue {

SourceType Type();

}  // namespace exporter::hyperqueue
