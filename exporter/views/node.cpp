#include "views/node.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "views/quantity.h"

namespace exporter::views {
namespace {

Hold HoldOf(const Core& core) {
  if (!core.allocated_ratio) return Hold::kUnknown;
  return *core.allocated_ratio > 0 ? Hold::kHeld : Hold::kFree;
}

// HyperQueue's thresholds.
Load LoadOf(const Core& core) {
  if (!core.utilization) return Load::kUnjudged;
  constexpr double kResidue = 1e-9;  // Left by averaging.
  const double load = *core.utilization - kResidue;
  if (load <= 0.5) return Load::kLow;
  return load <= 0.7 ? Load::kMedium : Load::kHigh;
}

bool IsInView(const Tile& tile, GridView view) { return view == GridView::kNode || tile.hold == Hold::kHeld; }

std::string GridTitle(const CoreGrid& grid, const Machine& machine) {
  std::size_t cores = 0;
  double measured = 0;
  double load = 0;
  for (const Tile& tile : grid.tiles) {
    if (!IsInView(tile, grid.view)) continue;
    ++cores;
    measured += tile.core->utilization ? 1 : 0;
    load += tile.core->utilization.value_or(0);
  }
  std::string title =
      fmt::format("{} utilization ({}), average CPU {}", grid.view == GridView::kWorker ? "Worker" : "Node",
                  FormatCount(cores, grid.view == GridView::kWorker ? "held CPU" : "CPU"),
                  FormatPercent(measured > 0 ? std::optional(load / measured) : std::nullopt));
  constexpr Resource kMemory = Resource::kMemory;
  if (machine.used.Has(kMemory) && machine.capacity.Has(kMemory)) {
    title += fmt::format(", memory {} ({} of {})", FormatPercent(machine.utilization.Get(kMemory)),
                         FormatAmount(kMemory, machine.used.Get(kMemory)),
                         FormatAmount(kMemory, machine.capacity.Get(kMemory)));
  }
  return title;
}

Resources AsResources(const Amounts& amounts) {
  Resources resources;
  resources.Add(amounts);
  return resources;
}

// Devices differ in what they report, and a column that none of them fills is not shown.
Cell ReadingCell(std::optional<double> number, std::string text) {
  return NumberCell(number, number ? std::move(text) : "");
}
Cell ShareCell(std::optional<double> ratio) { return ReadingCell(ratio, FormatPercent(ratio)); }
Cell BytesCell(std::optional<double> bytes) {
  return ReadingCell(bytes, FormatAmount(Resource::kMemory, bytes));
}
Cell WholeCell(std::optional<double> number, std::string_view unit = {}) {
  return ReadingCell(number, fmt::format("{:.0f}{}", number.value_or(0), unit));
}

// What is not busy is idle only as far as the GPU is held.
std::optional<Bar> GpuBar(const Gpu& gpu) {
  if (!gpu.utilization) return std::nullopt;
  const double used = std::clamp(*gpu.utilization, 0.0, 1.0);
  const double held = std::clamp(gpu.allocated_ratio.value_or(0), used, 1.0);
  return Bar{.used = used, .idle = held - used, .free = 1 - held};
}

}  // namespace

bool IsCalled(const Node& node, std::string_view name) {
  return node.name == name || std::string_view(node.name).substr(0, node.name.find('.')) == name;
}

std::vector<Fact> FactsOf(const Node& node) {
  std::vector<Fact> facts;
  const auto add_text = [&](std::string_view label, const std::string& text) {
    if (!text.empty()) facts.push_back({label, text});
  };
  const auto add_set = [&](std::string_view label, const Resources& resources) {
    if (!resources.Empty()) facts.push_back({label, FormatResources(resources)});
  };
  add_text("Worker", node.worker);
  add_text("State", node.state);
  add_text("Reason", node.reason);
  add_set("Capacity", node.capacity);
  add_set("Allocated", node.allocated);
  add_set("Used", AsResources(node.usage.used));
  add_set("Idle", AsResources(node.usage.idle));
  add_set("Free", node.available);
  if (!node.machine.utilization.Empty()) add_text("Machine", FormatPercents(node.machine.utilization));
  return facts;
}

CoreGrid GridOf(const Node& node, std::optional<GridView> view) {
  const bool holding_known = std::any_of(node.cores.begin(), node.cores.end(),
                                         [](const Core& core) { return core.allocated_ratio.has_value(); });
  CoreGrid grid{.view = view.value_or(holding_known ? GridView::kWorker : GridView::kNode)};
  for (const Core& core : node.cores) {
    Tile& tile = grid.tiles.emplace_back(Tile{.core = &core, .hold = HoldOf(core)});
    if (IsInView(tile, grid.view)) tile.load = LoadOf(core);
  }
  const auto place = [&](const Tile& tile) {
    return std::tuple(grid.view == GridView::kWorker ? tile.hold : Hold::kHeld, tile.core->number);
  };
  std::sort(grid.tiles.begin(), grid.tiles.end(),
            [&](const Tile& a, const Tile& b) { return place(a) < place(b); });
  grid.title = GridTitle(grid, node.machine);
  return grid;
}

std::string NamesOf(const std::vector<Holder>& holders) {
  std::set<std::string_view> names;
  for (const Holder& holder : holders)
    names.insert(holder.job_id.empty() ? holder.allocation : holder.job_id);
  std::string text;
  for (const std::string_view name : names) text.append(text.empty() ? "" : " ").append(name);
  return text;
}

Table CoresTable(const Node& node) {
  Table table{.key = "cores",
              .columns = {{.key = "core", .numeric = true},
                          {.key = "utilization_ratio", .numeric = true},
                          {.key = "allocated_ratio", .numeric = true},
                          {.key = "holders"}}};
  for (const Core& core : node.cores) {
    table.rows.push_back({.cells = {WholeCell(core.number), ShareCell(core.utilization),
                                    ShareCell(core.allocated_ratio), TextCell(NamesOf(core.holders))}});
  }
  return table;
}

Table GpusTable(const Node& node) {
  Table table{.key = "gpus",
              .title = "GPUs",
              .columns = {{"gpu", "GPU", true},
                          {"model", "Model", false, Shown::kIfRoom},
                          {"state", "State"},
                          {"holders", "Held by"},
                          {"utilization_ratio", "Busy", true},
                          {"compute_activity_ratio", "Compute", true, Shown::kIfRoom},
                          {"memory_utilization_ratio", "Memory", true},
                          {"memory_used_bytes", "In use", true, Shown::kIfRoom},
                          {"memory_capacity_bytes", "Of", true, Shown::kIfRoom},
                          {"power_watts", "Power", true, Shown::kIfRoom},
                          {"temperature_celsius", "Heat", true, Shown::kIfRoom}}};
  for (const Gpu& gpu : node.gpus) {
    table.rows.push_back(
        {.cells = {WholeCell(gpu.number), TextCell(gpu.model), TextCell(gpu.up == false ? "down" : ""),
                   TextCell(NamesOf(gpu.holders)), RatioCell(gpu.utilization),
                   ShareCell(gpu.compute_activity), ShareCell(gpu.memory_utilization),
                   BytesCell(gpu.memory_used_bytes), BytesCell(gpu.memory_capacity_bytes),
                   WholeCell(gpu.power_watts, " W"), WholeCell(gpu.temperature_celsius, " °C")},
         .bar = GpuBar(gpu)});
  }
  return table;
}

}  // namespace exporter::views
