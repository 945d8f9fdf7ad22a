#include "serve/change_log.h"

#include <fmt/format.h>

#include "io/log.h"
#include "model/text.h"

namespace exporter {

void ChangeLog::Report(const SourceStatus& status, const Snapshot* snapshot) {
  const auto log = [&](LogLevel level, std::string_view what, const Problem& problem) {
    Log(level, Trim(fmt::format("{} source of cluster {}: {}{}. {}", status.type, status.cluster, what,
                                problem.cause, problem.cure)));
  };
  if (status.failure) {
    if (failure_ != status.failure->cause) log(LogLevel::kError, "down: ", *status.failure);
    failure_ = status.failure->cause;
    return;
  }
  if (!failure_.empty()) log(LogLevel::kInfo, "up again", {});
  failure_.clear();

  std::set<std::string> troubles;
  const auto note = [&](const std::string& key, std::string_view what, const Problem& problem) {
    troubles.insert(key);
    if (!troubles_.contains(key)) log(LogLevel::kWarn, what, problem);
  };
  for (const Part& part : snapshot->parts) {
    const std::string name(part.name);
    if (part.problem) {
      note(name, name + ": ", *part.problem);
    } else if (troubles_.contains(name)) {
      log(LogLevel::kInfo, name + ": up again", {});
    }
  }
  for (const Problem& warning : snapshot->warnings) note(warning.cure, "", warning);
  for (const Counts::Entry& skipped : snapshot->skipped.entries()) {
    note("skipped " + skipped.name, "",
         {fmt::format("skipped {} unreadable {} record(s)", skipped.count, skipped.name),
          "--log.level debug says more."});
  }
  troubles_ = std::move(troubles);
}

}  // namespace exporter
