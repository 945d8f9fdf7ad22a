#pragma once

// `report` and `check` for people.

#include <span>
#include <string>
#include <string_view>

#include "views/findings.h"
#include "views/report.h"
#include "views/terminal.h"

namespace exporter::views {

std::string ReportAsText(std::span<const Chapter> chapters, const Terminal& terminal);

// One line, unless the terminal is too narrow for it: the verdict, what it is about, and what was found.
std::string FindingAsText(std::string_view subject, const Finding& finding, const Terminal& terminal);

}  // namespace exporter::views
