#include "sources/types.h"

#include "sources/angel/source.h"
#include "sources/host/source.h"
#include "sources/hyperqueue/source.h"
#include "sources/mesos/source.h"
#include "sources/slurm/source.h"
#include "sources/yarn/source.h"
#include "sources/yunikorn/source.h"

namespace exporter {

std::vector<SourceType> SourceTypes() {
  return {angel::Type(), host::Type(), hyperqueue::Type(), mesos::Type(),
          slurm::Type(), yarn::Type(), yunikorn::Type()};
}

}  // namespace exporter
