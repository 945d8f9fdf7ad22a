#include "model/resources.h"

#include <algorithm>

#include "model/text.h"

namespace exporter {

std::string_view NameOf(Resource resource) {
  constexpr std::array<std::string_view, kResources.size()> kNames = {"cpu", "memory", "gpu", "disk"};
  return kNames[static_cast<std::size_t>(resource)];
}

std::string_view NameOf(Unit unit) {
  constexpr std::array<std::string_view, 3> kNames = {"core", "byte", "integer"};
  return kNames[static_cast<std::size_t>(unit)];
}

Unit UnitOf(Resource resource) {
  constexpr std::array kUnits = {Unit::kCore, Unit::kByte, Unit::kInteger, Unit::kByte};
  return kUnits[static_cast<std::size_t>(resource)];
}

std::optional<Resource> ResourceNamed(std::string_view name) {
  for (const Resource resource : kResources) {
    if (NameOf(resource) == name) return resource;
  }
  return std::nullopt;
}

bool Amounts::Empty() const {
  return std::ranges::none_of(kResources, [this](Resource resource) { return Has(resource); });
}

void Amounts::Add(const Amounts& other, double factor) {
  for (const Resource resource : kResources) {
    if (other.Has(resource)) Add(resource, other.OrZero(resource) * factor);
  }
}

void Resources::Add(std::string_view name, Unit unit, double value) {
  if (const auto resource = ResourceNamed(name)) return Add(*resource, value);
  if (name.empty() || !std::isfinite(value)) return;
  std::string clean(name);
  CleanText(clean);
  const auto found = std::ranges::find(others_, clean, &Other::name);
  if (found == others_.end()) {
    others_.push_back({std::move(clean), unit, value});
  } else {
    found->value += value;
  }
}

void Resources::Add(const Resources& other, double factor) {
  Amounts::Add(other, factor);
  for (const Other& entry : other.others_) Add(entry.name, entry.unit, entry.value * factor);
}

std::optional<double> Resources::Get(std::string_view name) const {
  if (const auto resource = ResourceNamed(name)) return Get(*resource);
  const auto found = std::ranges::find(others_, name, &Other::name);
  return found == others_.end() ? std::nullopt : std::optional(found->value);
}

Resources ZeroCpuAndMemory() {
  Resources zero;
  zero.Set(Resource::kCpu, 0);
  zero.Set(Resource::kMemory, 0);
  return zero;
}

}  // namespace exporter
