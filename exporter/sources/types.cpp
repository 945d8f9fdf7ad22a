#include "sources/types.h"

#if __has_include("sources/angel/source.h")
#include "sources/angel/source.h"
#endif
#if __has_include("sources/host/source.h")
#include "sources/host/source.h"
#endif
#if __has_include("sources/hyperqueue/source.h")
#include "sources/hyperqueue/source.h"
#endif
#if __has_include("sources/mesos/source.h")
#include "sources/mesos/source.h"
#endif
#if __has_include("sources/slurm/source.h")
#include "sources/slurm/source.h"
#endif
#if __has_include("sources/yarn/source.h")
#include "sources/yarn/source.h"
#endif
#if __has_include("sources/yunikorn/source.h")
#include "sources/yunikorn/source.h"
#endif

namespace exporter {

std::vector<SourceType> SourceTypes() {
  return {
#if __has_include("sources/angel/source.h")
    angel::Type(),
#endif
#if __has_include("sources/host/source.h")
        host::Type(),
#endif
#if __has_include("sources/hyperqueue/source.h")
        hyperqueue::Type(),
#endif
#if __has_include("sources/mesos/source.h")
        mesos::Type(),
#endif
#if __has_include("sources/slurm/source.h")
        slurm::Type(),
#endif
#if __has_include("sources/yarn/source.h")
        yarn::Type(),
#endif
#if __has_include("sources/yunikorn/source.h")
        yunikorn::Type(),
#endif
  };
}

}  // namespace exporter
