#pragma once

#include <span>

#include "model/status.h"
#include "views/page/address.h"
#include "views/page/markup.h"

namespace exporter::views {

// Its core grid and its GPUs, as far as they are known.
void AddDevices(Markup& page, const Node& node, const Address& address);

// The node of `chosen` that the address names. If that source sees no cores, a host source among
// `statuses` that runs on the same machine adds its own view.
void AddNodeView(Markup& page, std::span<const SourceStatus> statuses, const SourceStatus& chosen,
                 Resource resource, const Address& address);

}  // namespace exporter::views
