#pragma once

#include "sources/source.h"

namespace exporter::yunikorn {

SourceType Type();

}  // namespace exporter::yunikorn
