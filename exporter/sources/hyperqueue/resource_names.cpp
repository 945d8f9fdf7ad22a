#include "sources/hyperqueue/resource_names.h"

#include <string>

namespace exporter::hyperqueue {

std::optional<Resource> StandardResource(std::string_view name) {
  if (name == "cpus") return Resource::kCpu;
  if (name == "mem") return Resource::kMemory;
  if (name == "gpus" || name.starts_with("gpus/")) return Resource::kGpu;
  return std::nullopt;
}

void AddAmount(Resources& resources, std::string_view name, double amount) {
  if (const auto resource = StandardResource(name)) {
    resources.Add(*resource, *resource == Resource::kMemory ? amount * kMebibyte : amount);
  } else if (ResourceNamed(name)) {
    // A user's own `disk` or `memory` is in a unit that only the user knows.
    resources.Add("custom/" + std::string(name), Unit::kInteger, amount);
  } else {
    resources.Add(name, Unit::kInteger, amount);
  }
}

}  // namespace exporter::hyperqueue
