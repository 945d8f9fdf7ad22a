#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace exporter {

enum class LogLevel : std::uint8_t { kDebug, kInfo, kWarn, kError };

// `level` is debug, info, warn or error; `format` is logfmt or json. Lines go to standard error.
void SetUpLog(const std::string& level, const std::string& format);

// One line, whatever the message holds.
void Log(LogLevel level, std::string_view message);

}  // namespace exporter
