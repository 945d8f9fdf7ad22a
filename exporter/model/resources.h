#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace exporter {

// The resources whose use can be measured. CPU is in cores, memory and disk in bytes, GPU in devices.
enum class Resource : std::uint8_t { kCpu, kMemory, kGpu, kDisk };
inline constexpr std::array kResources = {Resource::kCpu, Resource::kMemory, Resource::kGpu, Resource::kDisk};

enum class Unit : std::uint8_t { kCore, kByte, kInteger };

inline constexpr double kMebibyte = 1024.0 * 1024.0;

std::string_view NameOf(Resource resource);
std::string_view NameOf(Unit unit);
Unit UnitOf(Resource resource);
// Takes our names (`cpu`), not a scheduler's (`vcore`).
std::optional<Resource> ResourceNamed(std::string_view name);

// An amount of each standard resource, any of which may be unknown.
class Amounts {
 public:
  std::optional<double> Get(Resource resource) const {
    return Has(resource) ? std::optional(values_[Index(resource)]) : std::nullopt;
  }
  bool Has(Resource resource) const { return !std::isnan(values_[Index(resource)]); }
  double OrZero(Resource resource) const { return Get(resource).value_or(0); }
  bool Empty() const;

  // No value, or one that is not finite, makes the amount unknown.
  void Set(Resource resource, std::optional<double> value) {
    values_[Index(resource)] = value && std::isfinite(*value) ? *value : kUnknown;
  }
  // Sums what is known: adding no value changes nothing.
  void Add(Resource resource, std::optional<double> value) {
    if (value) Set(resource, OrZero(resource) + *value);
  }
  void Add(const Amounts& other, double factor = 1);

 private:
  // NaN stands for unknown, at half the size of std::optional; a snapshot holds millions of these.
  static constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
  static constexpr std::size_t Index(Resource resource) { return static_cast<std::size_t>(resource); }

  std::array<double, kResources.size()> values_{kUnknown, kUnknown, kUnknown, kUnknown};
};

// The standard resources plus any that a scheduler names itself (`pods`, `hugepages-2Mi`).
class Resources : public Amounts {
 public:
  struct Other {
    std::string name;
    Unit unit = Unit::kInteger;
    double value = 0;
  };

  using Amounts::Add;
  using Amounts::Get;

  // A standard name (`cpu`, `memory`, `gpu`, `disk`) goes to that resource.
  void Add(std::string_view name, Unit unit, double value);
  void Add(const Resources& other, double factor = 1);
  std::optional<double> Get(std::string_view name) const;
  // Writes 0 for each resource that `other` has and this lacks, for schedulers that leave zeros out.
  void FillZeros(const Resources& other) { Add(other, 0); }
  bool Empty() const { return Amounts::Empty() && others_.empty(); }
  const std::vector<Other>& others() const { return others_; }

  // Calls visit(name, unit, value) for each known amount.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const Resource resource : kResources) {
      if (Has(resource)) visit(NameOf(resource), UnitOf(resource), OrZero(resource));
    }
    for (const Other& other : others_) visit(std::string_view(other.name), other.unit, other.value);
  }

 private:
  std::vector<Other> others_;
};

// CPU and memory, both 0: what an empty node holds, or an empty queue waits for.
Resources ZeroCpuAndMemory();

}  // namespace exporter
