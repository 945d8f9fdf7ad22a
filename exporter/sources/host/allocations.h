#pragma once

#include <span>

#include "sources/host/ledger.h"

namespace exporter::host {

// Adds the tenants to the node as allocations, and says how much of the node, and which cores, they hold.
// The entries of one allocation must be adjacent. `managed` says that a scheduler hands out this node
// even if nothing runs, so that an empty node holds 0.
void AddAllocations(Node& node, std::span<const Ledger::Entry> entries, bool managed);

// Adds a tenant to the holders of a core or GPU, unless its allocation is among them.
void AddHolder(std::vector<Holder>& holders, const Tenant& tenant);

}  // namespace exporter::host
