#include "views/report.h"

namespace exporter::views {
namespace {

Chapter SourceChapter(const SourceStatus& status, const ReportRequest& request) {
  Chapter chapter{.status = &status, .tables = {TotalsTable(*status.snapshot)}};
  if (request.by) {
    chapter.tables.push_back(RankingTable(*status.snapshot, *request.by, request.selection));
    return chapter;
  }
  for (const Grouping grouping : kUsualGroupings) {
    chapter.tables.push_back(RankingTable(*status.snapshot, grouping, request.selection));
  }
  return chapter;
}

Chapter NodeChapter(const SourceStatus& status, const Node& node, const ReportRequest& request) {
  return {.status = &status,
          .node = &node,
          .grid = GridOf(node, request.view),
          .tables = {GpusTable(node), AllocationsTable(node, request.selection)}};
}

}  // namespace

std::vector<Chapter> BuildReport(std::span<const SourceStatus> statuses, const ReportRequest& request) {
  std::vector<Chapter> chapters;
  for (const SourceStatus& status : statuses) {
    if (!status.Up() || !status.snapshot) {
      chapters.push_back({.status = &status});
    } else if (request.node.empty()) {
      chapters.push_back(SourceChapter(status, request));
    } else {
      for (const Node& node : status.snapshot->nodes) {
        if (IsCalled(node, request.node)) chapters.push_back(NodeChapter(status, node, request));
      }
    }
  }
  return chapters;
}

}  // namespace exporter::views
