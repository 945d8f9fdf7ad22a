#include "views/quantity.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <tuple>
#include <vector>

#include "model/text.h"

namespace exporter::views {
namespace {

constexpr const char* kNotAvailable = "n/a";

struct Scale {
  double step = 1000;
  std::vector<std::string_view> suffixes;
};

const Scale& ScaleOf(std::string_view resource, Unit unit) {
  static const Scale binary{1024, {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"}};
  static const Scale decimal{1000, {" B", " kB", " MB", " GB", " TB", " PB", " EB"}};
  static const Scale millicores{1000, {"m", "", "k", "M", "G", "T", "P", "E"}};
  static const Scale count{1000, {"", "k", "M", "G", "T", "P", "E"}};
  if (unit == Unit::kCore) return millicores;
  if (unit == Unit::kInteger) return count;
  return resource == "memory" || resource.starts_with("hugepages-") ? binary : decimal;
}

// Rounds halves upward on the shortest decimal form, as JavaScript's Intl does. Multiplying by 100
// would not: 1.005 is stored a little low.
double WholeHundredths(double number) {
  std::array<char, 400> digits{};  // Enough for any double without an exponent.
  char* end = std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed).ptr;
  return std::round(ParseNumber(std::string(digits.data(), end) + "e2").value_or(number * 100));
}

auto PlaceInSet(std::string_view resource) {
  constexpr std::array<std::string_view, 4> kFirst = {"memory", "cpu", "pods", "ephemeral-storage"};
  return std::tuple(std::find(kFirst.begin(), kFirst.end(), resource) - kFirst.begin(), Lower(resource));
}

std::string JoinEntries(const std::vector<std::string>& entries) {
  std::string text;
  for (const std::string& entry : entries) text += (text.empty() ? "" : ", ") + entry;
  return text.empty() ? kNotAvailable : text;
}

}  // namespace

std::string FormatNumber(double number) {
  const double hundredths = WholeHundredths(std::abs(number));
  std::string text = fmt::format("{:03.0f}", hundredths);
  std::size_t position = text.size() - 2;
  text.insert(position, ".");
  while (position > 3) text.insert(position -= 3, ",");
  text.erase(text.find_last_not_of('0') + 1);
  if (text.back() == '.') text.pop_back();
  return number < 0 && hundredths > 0 ? "-" + text : text;
}

std::string FormatAmount(std::string_view resource, Unit unit, std::optional<double> amount) {
  if (!amount) return kNotAvailable;
  double value = unit == Unit::kCore ? std::round(*amount * 1000) : *amount;
  if (!std::isfinite(value)) return kNotAvailable;
  if (unit == Unit::kCore && value == 0) return "0";

  const Scale& scale = ScaleOf(resource, unit);
  std::size_t steps = 0;
  for (; std::abs(value) >= scale.step && steps + 1 < scale.suffixes.size(); ++steps) value /= scale.step;
  return FormatNumber(value).append(scale.suffixes[steps]);
}

std::string FormatAmount(Resource resource, std::optional<double> amount) {
  return FormatAmount(NameOf(resource), UnitOf(resource), amount);
}

std::string FormatResources(const Resources& resources) {
  std::vector<Resources::Other> amounts;
  resources.ForEach([&](std::string_view name, Unit unit, double value) {
    amounts.push_back({std::string(name), unit, value});
  });
  std::sort(amounts.begin(), amounts.end(),
            [](const auto& a, const auto& b) { return PlaceInSet(a.name) < PlaceInSet(b.name); });
  std::vector<std::string> entries;
  entries.reserve(amounts.size());
  for (const auto& [name, unit, value] : amounts) {
    entries.push_back(fmt::format("{}: {}", TitleOf(name), FormatAmount(name, unit, value)));
  }
  return JoinEntries(entries);
}

std::string FormatPercent(std::optional<double> ratio) {
  if (!ratio || !std::isfinite(*ratio)) return kNotAvailable;
  return fmt::format("{:.0f}%", WholeHundredths(*ratio));
}

std::string FormatPercents(const Amounts& ratios) {
  std::vector<std::string> entries;
  for (const Resource resource : {Resource::kMemory, Resource::kCpu}) {
    if (!ratios.Has(resource)) continue;
    entries.push_back(fmt::format("{}: {}", TitleOf(NameOf(resource)), FormatPercent(ratios.Get(resource))));
  }
  return JoinEntries(entries);
}

std::string FormatCount(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatNumber(static_cast<double>(count)), noun, count == 1 ? "" : "s");
}

std::string FormatAge(double seconds) {
  constexpr double kMinute = 60;
  constexpr double kHour = 60 * kMinute;
  constexpr double kDay = 24 * kHour;
  if (seconds < 2 * kMinute) return fmt::format("{:.0f} s", std::max(0.0, seconds));
  if (seconds < 2 * kHour) return fmt::format("{:.0f} min", seconds / kMinute);
  if (seconds < 2 * kDay) return fmt::format("{:.0f} h", seconds / kHour);
  return fmt::format("{:.0f} d", seconds / kDay);
}

std::string_view TitleOf(std::string_view resource) {
  if (resource == "cpu") return "CPU";
  if (resource == "memory") return "Memory";
  if (resource == "gpu") return "GPU";
  if (resource == "disk") return "Disk";
  return resource;
}

}  // namespace exporter::views
