#pragma once

#include <optional>
#include <string_view>

#include "sources/host/tenant.h"

namespace exporter::host {

// Whose cgroup the folder `name` is, given the path of its parent. Nothing for a slice, a service or any
// other folder that is not one whole job, pod or container.
std::optional<TenantId> RecognizeCgroup(std::string_view parent, std::string_view name);

// Whether this is the folder under which slurmd puts its jobs.
bool IsSlurmRoot(std::string_view name);
// The name of that folder, if `parent` is where jobs go; else empty.
std::string_view SlurmRootOf(std::string_view parent);

}  // namespace exporter::host
