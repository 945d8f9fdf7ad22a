#include "sources/host/processes/stat.h"

#include <array>
#include <cerrno>
#include <csignal>

#include "sources/host/kernel_text.h"

namespace exporter::host {

std::optional<ProcessStat> ParseProcessStat(std::string_view text) {
  // The command, in brackets, may hold any character.
  const std::size_t open = text.find(" (");
  const std::size_t close = text.rfind(") ");
  if (open >= close || close == std::string_view::npos || !text.ends_with('\n')) return std::nullopt;

  std::array<std::string_view, 52> fields;  // Numbered as in proc(5).
  fields[1] = text.substr(0, open);
  std::string_view rest = text.substr(close + 1, text.size() - close - 2);
  for (std::size_t number = 3; number < fields.size(); ++number) fields[number] = TakeWord(rest, " ");

  bool whole = true;
  const auto count = [&](std::size_t number) {
    const auto value = ParseCount(fields[number]);
    whole = whole && value;
    return value.value_or(0);
  };
  constexpr std::uint64_t kKernelThreadFlag = 0x00200000;
  ProcessStat stat{.id = {.start_ticks = count(22), .pid = static_cast<int>(count(1))},
                   .command = std::string(text.substr(open + 2, close - open - 2)),
                   .parent = static_cast<int>(count(4)),
                   .session = ParseId(fields[6]).value_or(0),  // -1 while it is being reaped.
                   .kernel_thread = (count(9) & kKernelThreadFlag) != 0,
                   .ignores_children = (count(33) >> (SIGCHLD - 1) & 1) != 0,
                   .own_ticks = static_cast<double>(count(14) + count(15)),
                   .reaped_ticks = static_cast<double>(count(16) + count(17)),
                   .resident_pages = static_cast<double>(count(24)),
                   .environment_end = count(51)};
  return whole ? std::optional(std::move(stat)) : std::nullopt;
}

StatReading ReadProcessStat(const Procfs& procfs, int pid) {
  const auto text = procfs.File(pid, "stat");
  if (!text) return {.gone = errno == ENOENT || errno == ESRCH};
  // In state X its parent may have its CPU time already.
  const std::size_t close = text->rfind(") ");
  if (close != std::string::npos && text->compare(close, 4, ") X ") == 0) return {.gone = true};
  return {.stat = ParseProcessStat(*text)};
}

}  // namespace exporter::host
