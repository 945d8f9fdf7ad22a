#pragma once

// What `report` shows, before it is written as text, JSON or CSV.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/status.h"
#include "views/node.h"
#include "views/rankings.h"

namespace exporter::views {

struct ReportRequest {
  std::optional<Grouping> by;  // Unset for the usual ones.
  Selection selection;
  std::string node;  // Show this node instead of the rankings.
  std::optional<GridView> view;
};

// One source, or one worker on the node that was asked for.
struct Chapter {
  const SourceStatus* status = nullptr;
  const Node* node = nullptr;
  std::optional<CoreGrid> grid;
  std::vector<Table> tables;  // None if the source is down.
};

// Points into `statuses`.
std::vector<Chapter> BuildReport(std::span<const SourceStatus> statuses, const ReportRequest& request);

}  // namespace exporter::views
