#pragma once

// The report for programs: plain numbers in base units, and always the same columns.

#include <span>
#include <string>

#include "views/report.h"

namespace exporter::views {

std::string ReportAsJson(std::span<const Chapter> chapters);

// One table of each chapter under one header: a source's first ranking, or a node's cores.
std::string ReportAsCsv(std::span<const Chapter> chapters);

}  // namespace exporter::views
