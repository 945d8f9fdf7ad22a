#pragma once

#include "model/snapshot.h"
#include "views/page/address.h"
#include "views/page/markup.h"

namespace exporter::views {

// A source's totals, then its rankings or the one that the address names.
void AddOverview(Markup& page, const Snapshot& snapshot, Resource resource, const Address& address);

}  // namespace exporter::views
