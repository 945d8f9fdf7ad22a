#pragma once

#include <optional>
#include <vector>

#include "model/status.h"
#include "settings/settings.h"

namespace exporter {

// Polls all sources at once, and again where rates need two samples: `window` apart if that is given, else as
// soon as each source allows. Throws SettingsError; a source that is down has a `failure` and no snapshot.
std::vector<SourceStatus> SampleOnce(const Settings& settings, std::optional<Duration> window = std::nullopt);

}  // namespace exporter
