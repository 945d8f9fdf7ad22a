#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/finish.h"
#include "settings/section.h"
#include "sources/source.h"

namespace exporter {

// The flags that say what to poll.
struct SettingsFlags {
  std::string config_file;
  std::vector<std::string> sources;  // TYPE or TYPE=ADDRESS.
  std::string host_exporters;
};

struct SourceSettings {
  SourceType type;
  std::string cluster;
  SourceOptions options;
  Duration max_age{};
  Caps caps;
  Section section;  // Its own keys are checked when the source is made.

  // Whether a running source may be kept across a reload.
  bool SameAs(const SourceSettings& other) const;
};

struct Settings {
  std::vector<SourceSettings> sources;
  std::vector<std::string> exclude_metrics;
};

// With no source in the file or the flags, the host alone. Throws SettingsError.
Settings LoadSettings(const SettingsFlags& flags, std::span<const SourceType> types);

}  // namespace exporter
