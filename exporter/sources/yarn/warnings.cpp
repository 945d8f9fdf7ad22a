#include "sources/yarn/warnings.h"

#include <algorithm>

namespace exporter::yarn {

void AddWarnings(Snapshot& snapshot) {
  double containers = 0;
  bool one_vcore_each = true;
  bool any_readings = false;
  for (const Node& node : snapshot.nodes) {
    containers += node.allocation_classes.Get("guaranteed");
    one_vcore_each &= node.allocated.OrZero(Resource::kCpu) == node.allocation_classes.Get("guaranteed");
    any_readings |= !node.machine.used.Empty();
  }
  if (one_vcore_each && containers > 1) {
    snapshot.warnings.push_back(
        {"every container is booked as one vcore, so allocated CPU may be only a count of containers",
         "To schedule CPUs, set yarn.scheduler.capacity.resource-calculator to DominantResourceCalculator."});
  }
  if (!any_readings && containers > 0) {
    snapshot.warnings.push_back({"no NodeManager reports its use, so nothing is known to be idle",
                                 "Turn on the NodeManagers' resource monitoring, or set `host_exporters`."});
  }
  const bool zeroed =
      std::ranges::any_of(snapshot.jobs, [](const Job& job) { return !job.start_timestamp_seconds; });
  const bool unlisted = containers > 0 && snapshot.jobs.empty() && !snapshot.PartFailed("jobs");
  if (zeroed || unlisted) {
    snapshot.warnings.push_back(
        {"an ACL hides applications, or their details, from the exporter's user",
         "Name a user in `user_name` or `kerberos` who is in yarn.admin.acl or the queues' admin ACL."});
  }
}

}  // namespace exporter::yarn
