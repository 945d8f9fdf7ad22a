#pragma once

#include <cstddef>

#include "model/snapshot.h"

namespace exporter {

struct Caps {
  std::size_t jobs = 20'000;
  std::size_t allocations = 20'000;
  std::size_t tasks = 20'000;
  bool operator==(const Caps&) const = default;
};

// Cleans all text, and drops records whose identity repeats, so that no series can appear twice.
void Tidy(Snapshot& snapshot);

// Fills in the derived fields: idle figures, shares and roll-ups.
void Derive(Snapshot& snapshot);

// Marks the records past each cap as omitted, keeping the largest, then the oldest.
void ApplyCaps(Snapshot& snapshot, const Caps& caps);

// The three steps above, in order.
inline void Finish(Snapshot& snapshot, const Caps& caps = {}) {
  Tidy(snapshot);
  Derive(snapshot);
  ApplyCaps(snapshot, caps);
}

}  // namespace exporter
