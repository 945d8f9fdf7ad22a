#pragma once

#include <cstdint>
#include <map>

#include "model/snapshot.h"
#include "sources/hyperqueue/messages.h"
#include "sources/hyperqueue/window.h"

namespace exporter::hyperqueue {

// Whether each active job is pinned, by its id. An overview is up to an interval old, so it can still
// show tasks of other jobs; they hold nothing now.
using Pinning = std::map<std::uint32_t, bool>;

// `reading` is null for a worker with no fresh overview.
Node ToNode(const Worker& worker, const Reading* reading, const Pinning& jobs);

}  // namespace exporter::hyperqueue
