#include "io/log.h"

#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <array>

#include "io/json.h"
#include "model/text.h"

namespace exporter {

void SetUpLog(const std::string& level, const std::string& format) {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("exporter"));
  spdlog::set_level(spdlog::level::from_str(level));
  spdlog::set_pattern(format == "json" ? R"({"time":"%Y-%m-%dT%T.%eZ","level":"%l","msg":%v})"
                                       : "time=%Y-%m-%dT%T.%eZ level=%l msg=%v",
                      spdlog::pattern_time_type::utc);
}

void Log(LogLevel level, std::string_view message) {
  constexpr std::array kLevels = {spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                  spdlog::level::err};
  constexpr std::size_t kMaxMessageBytes = 4096;
  const auto spdlog_level = kLevels[static_cast<std::size_t>(level)];
  if (!spdlog::should_log(spdlog_level)) return;
  std::string text(message);
  CleanText(text, kMaxMessageBytes);
  std::string quoted;
  AppendJsonString(quoted, text);
  spdlog::default_logger_raw()->log(spdlog_level, spdlog::string_view_t(quoted));
}

}  // namespace exporter
