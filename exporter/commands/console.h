#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/status.h"
#include "settings/settings.h"

namespace exporter {

// Writes to standard output. Throws Error if that fails, as on a full disk.
void Print(std::string_view text);

// SampleOnce(), counting the seconds on one line of standard error if that is a terminal.
std::vector<SourceStatus> SampleWithProgress(const Settings& settings,
                                             std::optional<Duration> window = std::nullopt);

}  // namespace exporter
