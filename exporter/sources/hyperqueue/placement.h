#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "sources/hyperqueue/messages.h"

namespace exporter::hyperqueue {

// Which of a machine's CPUs or GPUs the units of a pool are. A task's index is not a device number: it
// leads to a label, and the label is the number. If any label is not a device's, none is trusted.
class Placement {
 public:
  Placement() = default;
  // `devices` gives, for each number that a label may be, the result to return for it.
  Placement(const Pool& pool, std::span<const std::size_t> devices);

  std::optional<std::size_t> DeviceAt(std::uint32_t index) const;
  // Empty if the pool cannot be placed.
  const std::vector<std::size_t>& devices() const { return devices_; }

 private:
  std::uint32_t first_index_ = 0;
  std::vector<std::size_t> devices_;
};

}  // namespace exporter::hyperqueue
