#pragma once

#include "sources/source.h"

namespace exporter::slurm {

SourceType Type();

}  // namespace exporter::slurm
