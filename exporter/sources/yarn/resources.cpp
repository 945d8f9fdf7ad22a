#include "sources/yarn/resources.h"

#include <cmath>

#include "io/error.h"

namespace exporter::yarn {
namespace {

// Hadoop's UnitsConversionUtil: p n u m, none, k M G T P, and Ki Mi Gi Ti Pi.
double FactorOf(std::string_view units) {
  if (units.empty()) return 1;
  const bool binary = units.size() == 2 && units[1] == 'i';
  const std::size_t position = std::string_view(binary ? " KMGTP" : "pnum kMGTP").find(units[0]);
  if (position == std::string_view::npos || (!binary && units.size() > 1)) {
    throw Error(Reason::kParse, "a resource has unknown units");
  }
  const auto power = static_cast<double>(position);
  return binary ? std::pow(1024, power) : std::pow(1000, power - 4);
}

}  // namespace

Resources ReadVcoresAndMebibytes(const Json& vcores, const Json& mebibytes) {
  Resources resources;
  resources.Set(Resource::kCpu, vcores.Number());
  resources.Set(Resource::kMemory, mebibytes.Number() * kMebibyte);
  return resources;
}

Resources ReadResources(const Json& resource) {
  if (!resource.Present()) return {};
  Resources resources = ReadVcoresAndMebibytes(resource["vCores"], resource["memory"]);
  for (const Json& entry : resource["resourceInformations"]["resourceInformation"].Items()) {
    const std::string_view name = entry["name"].String();
    if (name == "memory-mb" || name == "vcores") continue;
    const std::string_view units = entry["units"].StringOr();
    resources.Add(name == "yarn.io/gpu" ? "gpu" : name, units.ends_with('i') ? Unit::kByte : Unit::kInteger,
                  entry["value"].Number() * FactorOf(units));
  }
  return resources;
}

}  // namespace exporter::yarn
