#include "sources/hyperqueue/placement.h"

#include <algorithm>

namespace exporter::hyperqueue {

Placement::Placement(const Pool& pool, std::span<const std::size_t> devices)
    : first_index_(pool.first.value_or(0)) {
  const auto is_device = [&](std::uint32_t label) { return label < devices.size(); };
  if (pool.first && *pool.first + pool.size <= static_cast<double>(devices.size())) {
    const auto range = devices.subspan(*pool.first, static_cast<std::size_t>(pool.size));
    devices_.assign(range.begin(), range.end());
  } else if (std::all_of(pool.labels.begin(), pool.labels.end(), is_device)) {
    for (const std::uint32_t label : pool.labels) devices_.push_back(devices[label]);
  }
}

std::optional<std::size_t> Placement::DeviceAt(std::uint32_t index) const {
  if (index < first_index_ || index - first_index_ >= devices_.size()) return std::nullopt;
  return devices_[index - first_index_];
}

}  // namespace exporter::hyperqueue
