#include "sources/yunikorn/amounts.h"

#include <cmath>
#include <string>

namespace exporter::yunikorn {
namespace {

constexpr double kMillicoresPerCore = 1000;

void AddAmount(Resources& resources, std::string_view name, double value) {
  if (name == "vcore") {
    resources.Add(Resource::kCpu, value / kMillicoresPerCore);
  } else if (name == "memory") {
    resources.Add(Resource::kMemory, value);
  } else if (name == "nvidia.com/gpu" || name == "amd.com/gpu") {
    resources.Add(Resource::kGpu, value);
  } else if (ResourceNamed(name)) {
    // A queue may be given a limit on `cpu` or `gpu`. No pod asks for those, so it limits nothing.
    resources.Add("yunikorn/" + std::string(name), Unit::kInteger, value);
  } else {
    const bool in_bytes = name == "ephemeral-storage" || name.starts_with("hugepages-");
    resources.Add(name, in_bytes ? Unit::kByte : Unit::kInteger, value);
  }
}

}  // namespace

Resources ReadLimit(const Json& map) {
  Resources resources;
  for (const Json amount : map.Members()) AddAmount(resources, amount.key(), amount.Number());
  return resources;
}

Resources ReadAmount(const Json& map) {
  Resources resources = ReadLimit(map);
  resources.Add(Resource::kCpu, 0);
  resources.Add(Resource::kMemory, 0);
  return resources;
}

void RoundToMillicores(Resources& sum) {
  if (const auto cores = sum.Get(Resource::kCpu)) {
    sum.Set(Resource::kCpu, std::round(*cores * kMillicoresPerCore) / kMillicoresPerCore);
  }
}

}  // namespace exporter::yunikorn
