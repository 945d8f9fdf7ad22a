#include "sources/host/ledger.h"

#include <algorithm>

#include "model/usage.h"

namespace exporter::host {

std::vector<Ledger::Entry> Ledger::Record(const std::vector<Tenant>& tenants) {
  auto old_accounts = std::exchange(accounts_, {});
  auto old_cpu_seconds = std::exchange(cpu_seconds_, {});
  std::vector<Entry> entries;
  entries.reserve(tenants.size());
  for (const Tenant& tenant : tenants) {
    const TenantId& id = tenant.id;
    Entry& entry = entries.emplace_back(Entry{.tenant = &tenant});
    entry.workload = {.scheduler = std::string(id.scheduler),
                      .allocation = id.allocation,
                      .part = id.part,
                      .basis = tenant.basis};
    entry.is_new = !accounts_.insert(old_accounts.extract(id)).inserted;
    Account& account = accounts_[id];
    const AllocationId allocation(id.scheduler, id.allocation);
    cpu_seconds_.insert(old_cpu_seconds.extract(allocation));

    cpu_seconds_[allocation] += MeasureCpu(tenant, account, entry);
    MeasureGpus(tenant, account, entry);
    // A job that has only just started has yet to fill its memory.
    if (!entry.is_new) entry.workload.memory_bytes = tenant.memory_bytes;
    entry.workload.incarnation = std::to_string(account.incarnation);
    account.read_at = tenant.read_at;
  }
  for (Entry& entry : entries) {
    entry.allocation_cpu_seconds = cpu_seconds_[{entry.tenant->id.scheduler, entry.tenant->id.allocation}];
  }
  return entries;
}

double Ledger::MeasureCpu(const Tenant& tenant, Account& account, Entry& entry) {
  const bool fell = tenant.cpu_seconds && *tenant.cpu_seconds < account.counted_cpu_seconds;
  if (entry.is_new || fell || tenant.origin != account.origin) {
    account.incarnation = ++incarnations_;
    account.origin = tenant.origin;
    account.cpu_seconds.reset();
    entry.is_new = true;
  }
  entry.workload.cpu_seconds = tenant.cpu_seconds;
  entry.workload.cpu =
      Rate(account.cpu_seconds, tenant.cpu_seconds, Seconds(tenant.read_at - account.read_at));
  account.cpu_seconds = tenant.cpu_seconds;
  if (!tenant.cpu_seconds) return 0;
  return std::max(0.0, *tenant.cpu_seconds - std::exchange(account.counted_cpu_seconds, *tenant.cpu_seconds));
}

void Ledger::MeasureGpus(const Tenant& tenant, Account& account, Entry& entry) {
  // A GPU counts only if the tenant had it at both ends of the window.
  const bool measured = tenant.gpu_use && !entry.is_new && tenant.gpus == account.gpus;
  account.gpus = tenant.gpus;
  if (measured) {
    const double so_far = account.gpu_seconds.value_or(0);
    account.gpu_seconds = so_far + *tenant.gpu_use * Seconds(tenant.read_at - account.read_at);
    entry.workload.gpu_seconds = account.gpu_seconds;
    entry.workload.gpu = tenant.gpu_use;
    // Half a GPU that is measured does not speak for another task's half.
    const auto count = static_cast<double>(tenant.gpus.size());
    entry.workload.gpus = std::min(count, tenant.allocated.Get(Resource::kGpu).value_or(count));
  } else if (account.gpu_seconds) {
    // No reader may take a rate across the gap.
    account.gpu_seconds.reset();
    account.incarnation = ++incarnations_;
  }
}

}  // namespace exporter::host
