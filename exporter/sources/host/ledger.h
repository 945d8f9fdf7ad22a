#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "sources/host/tenant.h"

namespace exporter::host {

// Remembers each tenant from poll to poll, to turn its counters into use.
class Ledger {
 public:
  struct Entry {
    const Tenant* tenant = nullptr;
    Workload workload;
    bool is_new = false;  // It was not there at the last poll, or its counters have started again.
    // Of the whole allocation: it keeps the time of parts that have ended.
    double allocation_cpu_seconds = 0;
  };

  // One entry for each tenant, in the same order.
  std::vector<Entry> Record(const std::vector<Tenant>& tenants);

 private:
  struct Account {
    std::uint64_t incarnation = 0;
    std::string origin;
    Clock::time_point read_at;
    std::optional<double> cpu_seconds;
    double counted_cpu_seconds = 0;  // The last reading that there was.
    std::vector<int> gpus;
    std::optional<double> gpu_seconds;
  };
  using AllocationId = std::pair<std::string_view, std::string>;

  // Returns the CPU time that is new since the last reading.
  double MeasureCpu(const Tenant& tenant, Account& account, Entry& entry);
  void MeasureGpus(const Tenant& tenant, Account& account, Entry& entry);

  std::uint64_t incarnations_ = 0;
  std::map<TenantId, Account> accounts_;
  std::map<AllocationId, double> cpu_seconds_;
};

}  // namespace exporter::host
