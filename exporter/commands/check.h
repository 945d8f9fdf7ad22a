#pragma once

#include <string>

#include "settings/settings.h"

namespace exporter {

// Tries each source and says what works and what to mend. Returns the exit status: 1 if a source or one
// of its side requests failed, else 0, with or without warnings. Throws SettingsError.
int RunCheck(const Settings& settings, const std::string& web_config_file);

}  // namespace exporter
