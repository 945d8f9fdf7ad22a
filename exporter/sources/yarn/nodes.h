#pragma once

#include <optional>
#include <string_view>

#include "io/json.h"
#include "model/snapshot.h"

namespace exporter::yarn {

// One record of `/nodes`. `scheme` is that of the NodeManagers' web pages. A machine's thread count cannot
// be worked out from every record, so `last_threads` stands in then.
Node ReadNode(const Json& record, std::string_view scheme, std::optional<double> last_threads);

}  // namespace exporter::yarn
