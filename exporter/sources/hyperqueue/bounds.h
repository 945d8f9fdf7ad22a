#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "model/snapshot.h"
#include "sources/hyperqueue/messages.h"

namespace exporter::hyperqueue {

// A hold, placed on its machine.
struct Claim {
  TaskId task;
  std::string_view name;  // HyperQueue's, of the resource.
  double amount = 0;
  bool steady = false;                // Held all through the window; anything else counts as busy.
  std::optional<std::size_t> device;  // A position in the node's cores or GPUs, where that is known.
};

// HyperQueue measures devices, not tasks, so use can only be bounded. Each of these sets `at_most`, and
// `used` to the same if it speaks for all the claims. With no steady claim or no load it sets nothing.

// For tasks that may run on any CPU: they used no more than the whole machine did.
void BoundByMachine(Usage& usage, std::span<const Claim> claims, const Node& node);

// For pinned tasks, and for GPUs: they used no more than the devices that they hold did.
void BoundByDevices(Usage& usage, std::span<const Claim> claims, const Node& node, Resource resource);

}  // namespace exporter::hyperqueue
