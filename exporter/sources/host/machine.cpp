#include "sources/host/machine.h"

#include <algorithm>
#include <array>

#include "io/error.h"
#include "io/files.h"
#include "sources/host/kernel_text.h"

namespace exporter::host {
namespace {

constexpr const char* kProcfsCure = "Set `procfs` to where the host's /proc is mounted.";

// The two guest columns that follow these are already part of user and nice.
std::optional<CoreTicks> ParseTicks(std::string_view row) {
  std::array<double, 8> columns{};
  for (double& column : columns) {
    const auto value = ParseCount(TakeWord(row));
    if (!value) return std::nullopt;
    column = static_cast<double>(*value);
  }
  const auto [user, nice, system, idle, iowait, irq, softirq, steal] = columns;
  return CoreTicks{.busy = user + nice + system + irq + softirq, .idle = idle + iowait, .stolen = steal};
}

std::optional<double> Utilization(const CoreTicks& before, const CoreTicks& after) {
  // The kernel lets idle time step back a little. A larger fall means the counters started again.
  constexpr double kMaxStepBack = 300;
  const double busy = after.busy - before.busy;
  const double idle = after.idle - before.idle;
  if (busy < 0 || idle < -kMaxStepBack) return std::nullopt;
  const double total = busy + std::max(idle, 0.0) + std::max(after.stolen - before.stolen, 0.0);
  return total > 0 ? std::optional(busy / total) : std::nullopt;
}

std::string ReadProcFile(const std::string& path) {
  try {
    return ReadFile(path);
  } catch (const Error& error) {
    throw Error(error.reason(), error.what(), kProcfsCure);
  }
}

}  // namespace

CoreTable ParseProcStat(std::string_view text) {
  CoreTable cores;
  while (auto row = TakeLine(text)) {
    const std::string_view name = TakeWord(*row);
    if (!name.starts_with("cpu")) return cores;
    if (const auto number = IdAfter("cpu", name)) cores[*number] = ParseTicks(*row);
  }
  return {};
}

void CoreMeter::Read(Node& node) {
  const CoreTable before = std::exchange(last_, {});
  last_ = ParseProcStat(ReadProcFile(path_));
  if (last_.empty()) throw Error(Reason::kParse, path_ + " has no whole list of CPUs", kProcfsCure);

  double used = 0;
  bool all_measured = true;
  for (const auto& [number, ticks] : last_) {
    Core& core = node.cores.emplace_back(Core{.number = number});
    const auto earlier = before.find(number);
    if (ticks && earlier != before.end() && earlier->second) {
      core.utilization = Utilization(*earlier->second, *ticks);
    }
    used += core.utilization.value_or(0);
    all_measured = all_measured && core.utilization;
  }
  node.machine.capacity.Set(Resource::kCpu, last_.size());
  if (all_measured) node.machine.used.Set(Resource::kCpu, used);
}

void ReadMemory(const std::string& path, Machine& machine) {
  constexpr double kKibibyte = 1024;
  const std::string text = ReadProcFile(path);
  const auto total = CountAfter(text, "MemTotal:");
  if (!total) throw Error(Reason::kParse, path + " has no MemTotal", kProcfsCure);
  machine.capacity.Set(Resource::kMemory, *total * kKibibyte);
  const auto available = CountAfter(text, "MemAvailable:");
  if (available && *available <= *total)
    machine.used.Set(Resource::kMemory, (*total - *available) * kKibibyte);
}

}  // namespace exporter::host
