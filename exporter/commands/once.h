#pragma once

#include "settings/settings.h"

namespace exporter {

// Prints one metrics page. Returns the exit status: 0 if every source is up, else 1.
int RunOnce(const Settings& settings);

}  // namespace exporter
