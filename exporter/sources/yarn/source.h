#pragma once

#include "sources/source.h"

namespace exporter::yarn {

SourceType Type();

}  // namespace exporter::yarn
