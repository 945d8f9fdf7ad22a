#pragma once

#include <cstdint>
#include <optional>

#include "settings/settings.h"
#include "views/report.h"

namespace exporter {

enum class ReportFormat : std::uint8_t { kTable, kJson, kCsv };

struct ReportFlags {
  views::ReportRequest request;
  ReportFormat format = ReportFormat::kTable;
  std::optional<Duration> window;
};

// Prints who holds idle allocations. Returns the exit status: 0 if every source is up, else 1. Throws Error
// if none of them has the node that was asked for.
int RunReport(const Settings& settings, const ReportFlags& flags);

}  // namespace exporter
