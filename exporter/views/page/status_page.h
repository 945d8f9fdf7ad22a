#pragma once

#include <span>
#include <string>

#include "model/status.h"
#include "views/page/address.h"

namespace exporter::views {

// One self-contained document. A query that makes no sense gives the usual view.
std::string StatusPage(std::span<const SourceStatus> statuses, const QueryParameters& query,
                       double now_seconds);

// The Content-Security-Policy to send with it: its own style sheet, and no script at all.
const std::string& StatusPagePolicy();

}  // namespace exporter::views
