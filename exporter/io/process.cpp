#include "io/process.h"

#include <malloc.h>
#include <sodium.h>
#include <sys/resource.h>

#include <algorithm>

#include "io/error.h"

namespace exporter {

void SetUpProcess() {
  if (sodium_init() < 0) throw Error(Reason::kOther, "cannot start libsodium");
  // Several sources may each be asking their workers at once.
  constexpr rlim_t kEnoughFiles = 16384;
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur < kEnoughFiles) {
    files.rlim_cur = std::min(kEnoughFiles, files.rlim_max);
    setrlimit(RLIMIT_NOFILE, &files);
  }
#ifdef M_ARENA_MAX
  // By default each of up to eight threads a core keeps a heap of its own, at its own peak.
  mallopt(M_ARENA_MAX, 2);
  // Unless this is set, it rises by itself, and a snapshot's growing lists leave holes in the heap.
  mallopt(M_MMAP_THRESHOLD, 512 << 10);
  // A snapshot is freed all at once, and the fast bins would only put off merging its pieces.
  mallopt(M_MXFAST, 0);
#endif
}

}  // namespace exporter
