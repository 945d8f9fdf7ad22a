#pragma once

// The small formats of /proc, /sys and cgroup files. The kernel ends every line with a newline, so a line
// without one was cut short and gives no value.

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace exporter::host {

// Decimal digits and nothing else.
std::optional<std::uint64_t> ParseCount(std::string_view text);
// The same, for the number of a CPU, process or device.
std::optional<int> ParseId(std::string_view text);
// The number in a name such as `job_12`.
std::optional<int> IdAfter(std::string_view prefix, std::string_view name);

// Takes the next piece off the front of `text`, passing over empty ones. Empty at the end.
std::string_view TakeWord(std::string_view& text, std::string_view separators = " \t");
// Takes the next whole line off the front of `text`.
std::optional<std::string_view> TakeLine(std::string_view& text);

// The rest of the first line that starts with `prefix`.
std::optional<std::string_view> LineAfter(std::string_view text, std::string_view prefix);
// The first number on that line.
std::optional<double> CountAfter(std::string_view text, std::string_view prefix);

// A list such as `0-3,8`, sorted. Empty if it is malformed.
std::vector<int> ParseCpuList(std::string_view text);

}  // namespace exporter::host
