#include "sources/mesos/resource_objects.h"

#include <cmath>
#include <string>

#include "io/error.h"

namespace exporter::mesos {
namespace {

constexpr std::string_view kRevocableSuffix = "_revocable";

double ReadScalar(const Json& value) {
  const double thousandths = std::round(value.Number() * 1000);
  if (thousandths < 0) throw Error(Reason::kParse, std::string(value.key()) + " is negative");
  return std::abs(thousandths) / 1000;  // Negative residue rounds to -0.
}

void AddScalar(Resources& resources, std::string_view name, const Json& value) {
  if (name == "cpus") {
    resources.Add(Resource::kCpu, ReadScalar(value));
  } else if (name == "mem") {
    resources.Add(Resource::kMemory, ReadScalar(value) * kMebibyte);
  } else if (name == "disk") {
    resources.Add(Resource::kDisk, ReadScalar(value) * kMebibyte);
  } else if (name == "gpus") {
    resources.Add(Resource::kGpu, ReadScalar(value));
  } else if (value.IsNumber() && name != "ports") {  // Ranges and sets are text, but /roles counts ports.
    resources.Add(name, Unit::kInteger, ReadScalar(value));
  }
}

}  // namespace

Resources ReadQuantities(const Json& object) {
  Resources resources;
  for (const Json& value : object.Members()) {
    if (!value.key().ends_with(kRevocableSuffix)) AddScalar(resources, value.key(), value);
  }
  return resources;
}

Resources ReadResources(const Json& object) {
  Resources resources = ReadQuantities(object);
  if (!resources.Has(Resource::kCpu) || !resources.Has(Resource::kMemory)) {
    throw Error(Reason::kParse, std::string(object.key()) + " lacks cpus or mem");
  }
  return resources;
}

Resources ReadRevocable(const Json& object) {
  Resources resources;
  for (const Json& value : object.Members()) {
    const std::string_view key = value.key();
    if (key.ends_with(kRevocableSuffix)) {
      AddScalar(resources, key.substr(0, key.size() - kRevocableSuffix.size()), value);
    }
  }
  return resources;
}

}  // namespace exporter::mesos
