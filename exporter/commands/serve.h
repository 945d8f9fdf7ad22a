#pragma once

#include <functional>
#include <string>

#include "settings/settings.h"

namespace exporter {

struct ServeFlags {
  std::string listen_address = "127.0.0.1:10140";
  std::string web_config_file;
};

// Polls and serves until SIGTERM or SIGINT; SIGHUP loads the settings again. Returns the exit status.
int RunServe(const std::function<Settings()>& load_settings, const ServeFlags& flags);

}  // namespace exporter
