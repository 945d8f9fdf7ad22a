#pragma once

// Finds which of a scheduler's addresses works.

#include <cstddef>
#include <functional>

#include "io/deadline.h"
#include "io/error.h"

namespace exporter {

// How much a failure says about what to mend. The highest gives the reason and the cure.
using FailureRank = int (*)(Reason);

// An address that answered says more than one that is not there.
int AnswersFirst(Reason reason);

// Calls `attempt` until it does not throw, with an equal share of the time left, and moves `current` on to
// the next of `count` addresses after each failure. If all fail, throws one error that names every cause.
void TryEachAddress(std::size_t& current, std::size_t count, const Deadline& deadline, FailureRank rank,
                    const std::function<void(const Deadline& share)>& attempt);

}  // namespace exporter
