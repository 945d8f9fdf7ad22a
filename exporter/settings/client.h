#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/http_settings.h"
#include "settings/section.h"

namespace exporter {

// `keys` plus those that ReadHttpSettings() reads.
Keys WithClientKeys(Keys keys);

HttpSettings ReadHttpSettings(const Section& section);

// An address as people type it, made into a URL with no slash at the end. Without a scheme it gets http,
// and `default_port` unless it names one. Fails at `key` if it is no address or holds credentials.
std::string NormalizeUrl(const Section& section, std::string_view key, std::string_view address,
                         int default_port);

// The addresses under `key`, of which there must be at least one.
std::vector<std::string> ReadUrls(const Section& section, std::string_view key, int default_port);

}  // namespace exporter
