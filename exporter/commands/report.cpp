#include "commands/report.h"

#include <algorithm>
#include <cstdio>

#include "commands/console.h"
#include "views/characters.h"
#include "views/data_formats.h"
#include "views/text_formats.h"

namespace exporter {
namespace {

// CSV has no place for them.
void PrintProblemsAside(const std::vector<SourceStatus>& statuses) {
  for (const SourceStatus& status : statuses) {
    for (const views::Finding& problem : views::ProblemsOf(status)) {
      std::fputs(views::FindingAsText(views::LabelOf(status), problem, {}).c_str(), stderr);
    }
  }
}

}  // namespace

int RunReport(const Settings& settings, const ReportFlags& flags) {
  const std::vector<SourceStatus> statuses = SampleWithProgress(settings, flags.window);
  const std::vector<views::Chapter> chapters = views::BuildReport(statuses, flags.request);
  if (chapters.empty()) {
    throw Error(Reason::kOther, "no source has a node called \"" + views::Printable(flags.request.node) +
                                    "\"; `report --by node --top 0` lists them");
  }
  switch (flags.format) {
    case ReportFormat::kTable:
      Print(views::ReportAsText(chapters, views::Terminal::OfStandardOutput()));
      break;
    case ReportFormat::kJson:
      Print(views::ReportAsJson(chapters));
      break;
    case ReportFormat::kCsv:
      PrintProblemsAside(statuses);
      Print(views::ReportAsCsv(chapters));
      break;
  }
  return std::ranges::all_of(statuses, &SourceStatus::Up) ? 0 : 1;
}

}  // namespace exporter
