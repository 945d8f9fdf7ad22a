#pragma once

#include <span>

#include "bridge/feed.h"
#include "model/snapshot.h"

namespace exporter {

// Sets one host's measurements against the allocations of the scheduler's workers on that host.
void MergeFeed(const Feed& feed, std::span<Node* const> workers);

}  // namespace exporter
