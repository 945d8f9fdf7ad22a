#pragma once

// Who holds what, and how much of it is idle.

#include <array>
#include <cstdint>
#include <string_view>

#include "views/ledger.h"

namespace exporter::views {

enum class Grouping : std::uint8_t { kJob, kUser, kQueue, kNode };
inline constexpr std::array kGroupings = {Grouping::kJob, Grouping::kUser, Grouping::kQueue, Grouping::kNode};
// What is shown when nothing else is asked for.
inline constexpr std::array kUsualGroupings = {Grouping::kJob, Grouping::kUser, Grouping::kNode};

// "job", "user", "queue" or "node".
std::string_view WordFor(Grouping grouping);
// "Jobs", or "Allocations" for the host source, which has no jobs.
std::string_view HeadingFor(Grouping grouping, const Snapshot& snapshot);

inline constexpr std::string_view kJobsOnlyNote =
    "This source follows jobs and their tasks. What they hold is shown under their scheduler's source.";

// A row for each resource that the cluster has, holds or waits for.
Table TotalsTable(const Snapshot& snapshot);

Table RankingTable(const Snapshot& snapshot, Grouping grouping, const Selection& selection);

// What is held on one node, including what runs inside another allocation or reserves nothing.
Table AllocationsTable(const Node& node, const Selection& selection);

}  // namespace exporter::views
