#pragma once

// Numbers for people, written as the YuniKorn web UI writes them. Anything unknown is "n/a".

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "model/resources.h"

namespace exporter::views {

// "500m", "1.07 KiB", "1.56k". CPU is given in cores.
std::string FormatAmount(std::string_view resource, Unit unit, std::optional<double> amount);
std::string FormatAmount(Resource resource, std::optional<double> amount);

// "Memory: 1 KiB, CPU: 2m, pods: 10k"
std::string FormatResources(const Resources& resources);

// 0.025 is "3%".
std::string FormatPercent(std::optional<double> ratio);

// "Memory: 10%, CPU: 50%"
std::string FormatPercents(const Amounts& ratios);

// "1,234.5"
std::string FormatNumber(double number);

// "1 node", "1,200 nodes"
std::string FormatCount(std::size_t count, std::string_view noun);

// "45 s", "12 min", "3 h", "2 d"
std::string FormatAge(double seconds);

// "CPU", "Memory", "GPU" or "Disk"; any other name as it is.
std::string_view TitleOf(std::string_view resource);

}  // namespace exporter::views
