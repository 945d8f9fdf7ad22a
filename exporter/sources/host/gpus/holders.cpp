#include "sources/host/gpus/holders.h"

#include <algorithm>

#include "sources/host/allocations.h"

namespace exporter::host {
namespace {

// What the schedulers have handed out of each GPU.
class GpuShares {
 public:
  GpuShares(const GpuReport& report, SlurmGpuOrder slurm_order)
      : report_(&report), slurm_order_(slurm_order), shares_(report.devices.size(), 0.0) {}

  // Sets the tenant's GPUs and how many it holds.
  void Add(Tenant& tenant) {
    bool identified = tenant.gpu_claims.has_value();
    std::optional<double> held = 0;
    for (const GpuClaim& claim : tenant.gpu_claims.value_or(std::vector<GpuClaim>())) {
      std::optional<double> share;
      if (!claim.name.starts_with("MIG-")) share = claim.share;
      const auto number = ResolveClaim(claim, tenant, *report_, slurm_order_);
      held = SumIfBoth(held, share);
      identified = identified && number;
      if (!number) {
        needs_slurm_order_ = needs_slurm_order_ || ResolveClaim(claim, tenant, *report_, SlurmGpuOrder::kPci);
        continue;
      }
      tenant.gpus.push_back(*number);
      if (tenant.Counted()) shares_[*number] = SumIfBoth(shares_[*number], share);
    }
    if (held > 0) tenant.allocated.Set(Resource::kGpu, held);
    all_identified_ = all_identified_ && (identified || !tenant.Counted());
  }

  bool needs_slurm_order() const { return needs_slurm_order_ && slurm_order_ == SlurmGpuOrder::kUnknown; }

  // While some tenant's GPUs are unknown, only a GPU that is held whole has a sure figure.
  std::optional<double> Of(int number) const {
    const std::optional<double> share = shares_[number];
    if (share >= 1) return 1;
    return all_identified_ ? share : std::nullopt;
  }

 private:
  const GpuReport* report_;
  SlurmGpuOrder slurm_order_;
  std::vector<std::optional<double>> shares_;
  bool all_identified_ = true;
  bool needs_slurm_order_ = false;
};

void AddUsers(const std::vector<GpuDevice>& devices, const TenantIndex& index) {
  for (const GpuDevice& device : devices) {
    for (const int pid : device.pids) {
      for (Tenant* tenant : index.OfProcess(pid)) tenant->gpus.push_back(device.gpu.number);
    }
  }
}

// A shared GPU's whole load counts for each of its holders.
void HoldAndMeasure(Tenant& tenant, std::vector<GpuDevice>& devices) {
  std::sort(tenant.gpus.begin(), tenant.gpus.end());
  tenant.gpus.erase(std::unique(tenant.gpus.begin(), tenant.gpus.end()), tenant.gpus.end());
  if (!tenant.gpus.empty()) tenant.gpu_use = 0;
  for (const int number : tenant.gpus) {
    Gpu& gpu = devices[number].gpu;
    AddHolder(gpu.holders, tenant);
    tenant.gpu_use = SumIfBoth(tenant.gpu_use, gpu.utilization);
  }
}

}  // namespace

void AssignGpus(Snapshot& snapshot, GpuReport report, std::vector<Tenant>& tenants, const TenantIndex& index,
                SlurmGpuOrder slurm_order, bool managed) {
  std::vector<GpuDevice>& devices = report.devices;
  if (devices.empty()) return;
  GpuShares shares(report, slurm_order);
  for (Tenant& tenant : tenants) {
    if (tenant.outer == nullptr) shares.Add(tenant);
  }
  for (Tenant& tenant : tenants) {
    if (tenant.outer != nullptr) shares.Add(tenant);
    managed = managed || tenant.Counted();
  }
  AddUsers(devices, index);
  for (Tenant& tenant : tenants) HoldAndMeasure(tenant, devices);

  Node& node = snapshot.nodes.front();
  std::optional<double> allocated = 0;
  for (GpuDevice& device : devices) {
    if (managed) device.gpu.allocated_ratio = shares.Of(device.gpu.number);
    allocated = SumIfBoth(allocated, device.gpu.allocated_ratio);
    node.gpus.push_back(std::move(device.gpu));
  }
  node.allocated.Set(Resource::kGpu, allocated);
  if (shares.needs_slurm_order()) {
    snapshot.warnings.push_back(
        {"Slurm's GPU numbers could mean more than one GPU here, so an unopened GPU has no known holder",
         "Set `slurm_gpu_order` to `pci` if gres.conf has AutoDetect, or to `minor` if it lists "
         "/dev/nvidia*."});
  }
}

}  // namespace exporter::host
