#include "sources/host/kernel_text.h"

#include <algorithm>
#include <charconv>
#include <limits>

namespace exporter::host {

std::optional<std::uint64_t> ParseCount(std::string_view text) {
  std::uint64_t value = 0;
  const char* const end = text.data() + text.size();
  const auto result = std::from_chars(text.data(), end, value);
  if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  return value;
}

std::optional<int> ParseId(std::string_view text) {
  const auto value = ParseCount(text);
  if (!value || *value > std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(*value);
}

std::optional<int> IdAfter(std::string_view prefix, std::string_view name) {
  return name.starts_with(prefix) ? ParseId(name.substr(prefix.size())) : std::nullopt;
}

std::string_view TakeWord(std::string_view& text, std::string_view separators) {
  text.remove_prefix(std::min(text.find_first_not_of(separators), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(word.size());
  return word;
}

std::optional<std::string_view> TakeLine(std::string_view& text) {
  const std::size_t end = text.find('\n');
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view line = text.substr(0, end);
  text.remove_prefix(end + 1);
  return line;
}

std::optional<std::string_view> LineAfter(std::string_view text, std::string_view prefix) {
  while (const auto line = TakeLine(text)) {
    if (line->starts_with(prefix)) return line->substr(prefix.size());
  }
  return std::nullopt;
}

std::optional<double> CountAfter(std::string_view text, std::string_view prefix) {
  std::string_view rest = LineAfter(text, prefix).value_or("");
  return ParseCount(TakeWord(rest));
}

std::vector<int> ParseCpuList(std::string_view text) {
  constexpr int kMaxCpus = 1 << 16;  // Linux allows 8,192.
  std::vector<int> cpus;
  for (auto range = TakeWord(text, ","); !range.empty(); range = TakeWord(text, ",")) {
    const std::size_t dash = range.find('-');
    const auto first = ParseId(range.substr(0, dash));
    const auto last = dash == std::string_view::npos ? first : ParseId(range.substr(dash + 1));
    if (!first || !last || *last < *first || *last >= kMaxCpus || cpus.size() >= kMaxCpus) return {};
    for (int cpu = *first; cpu <= *last; ++cpu) cpus.push_back(cpu);
  }
  std::sort(cpus.begin(), cpus.end());
  cpus.erase(std::unique(cpus.begin(), cpus.end()), cpus.end());
  return cpus;
}

}  // namespace exporter::host
