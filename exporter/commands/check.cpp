#include "commands/check.h"

#include "commands/console.h"
#include "views/quantity.h"
#include "views/text_formats.h"
#include "web/web_config.h"

namespace exporter {

int RunCheck(const Settings& settings, const std::string& web_config_file) {
  const WebConfigFile valid_or_thrown(web_config_file);
  // A source checks its own keys as it is made, so only after this are the settings known to be valid.
  const std::vector<SourceStatus> statuses = SampleWithProgress(settings);
  const views::Terminal terminal = views::Terminal::OfStandardOutput();
  Print(views::FindingAsText("settings", {.text = "valid, " + views::FormatCount(statuses.size(), "source")},
                             terminal));
  bool failed = false;
  for (const SourceStatus& status : statuses) {
    for (const views::Finding& finding : views::FindingsOf(status)) {
      Print(views::FindingAsText(views::LabelOf(status), finding, terminal));
      failed |= finding.verdict == views::Verdict::kFailure;
    }
  }
  return failed ? 1 : 0;
}

}  // namespace exporter
