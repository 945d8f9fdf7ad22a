#include "sources/host/gpus/numbering.h"

#include <algorithm>
#include <iterator>

#include "sources/host/kernel_text.h"

namespace exporter::host {
namespace {

using Candidates = std::vector<const GpuDevice*>;

std::optional<int> WithName(const std::vector<GpuDevice>& devices, const std::string& name) {
  for (const GpuDevice& device : devices) {
    // ROCm writes GPU- before the id that sysfs gives.
    const bool same_uuid =
        !device.gpu.uuid.empty() && (name == device.gpu.uuid || name == "GPU-" + device.gpu.uuid);
    if (same_uuid || name == device.pci_address ||
        std::find(device.instances.begin(), device.instances.end(), name) != device.instances.end()) {
      return device.gpu.number;
    }
  }
  return std::nullopt;
}

std::optional<int> AtPlace(const Candidates& candidates, int place) {
  if (static_cast<std::size_t>(place) >= candidates.size()) return std::nullopt;
  return candidates[place]->gpu.number;
}

std::optional<int> WithMinor(const Candidates& candidates, int minor) {
  const auto matches = [&](const GpuDevice* device) { return device->minor == minor; };
  if (std::count_if(candidates.begin(), candidates.end(), matches) != 1) return std::nullopt;
  return (*std::find_if(candidates.begin(), candidates.end(), matches))->gpu.number;
}

// For numbers that may be in either order: only a GPU that the tenant holds both ways is surely its own.
std::optional<int> InEitherOrder(const Candidates& candidates, int number, const Tenant& tenant) {
  const auto gpu = AtPlace(candidates, number);
  for (const GpuClaim& claim : *tenant.gpu_claims) {
    const auto minor = ParseId(claim.name);
    if (minor && WithMinor(candidates, *minor) == gpu) return gpu;
  }
  return std::nullopt;
}

// A worker that may open only its Slurm job's GPUs counts them from 0; one that may open all does not.
std::optional<int> InsideAnother(const Candidates& candidates, int number, const Tenant& outer) {
  if (!outer.gpu_claims || outer.gpu_claims->size() != outer.gpus.size()) return std::nullopt;
  Candidates held;
  std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(held), [&](const GpuDevice* device) {
    return std::find(outer.gpus.begin(), outer.gpus.end(), device->gpu.number) != outer.gpus.end();
  });
  const auto local = AtPlace(held, number);
  const auto global = AtPlace(candidates, number);
  if (!global || std::find(held.begin(), held.end(), candidates[number]) == held.end()) return local;
  return !local || local == global ? global : std::nullopt;
}

}  // namespace

std::optional<int> ResolveClaim(const GpuClaim& claim, const Tenant& tenant, const GpuReport& report,
                                SlurmGpuOrder slurm_order) {
  using Numbering = GpuClaim::Numbering;
  const auto number = ParseId(claim.name);
  if (!number) return WithName(report.devices, claim.name);
  if (claim.numbering == Numbering::kSlurmGres && !report.lists_all) return std::nullopt;

  Candidates candidates;
  const std::string_view vendor = claim.numbering == Numbering::kAmd ? kAmd : kNvidia;
  for (const GpuDevice& device : report.devices) {
    if (claim.numbering == Numbering::kSlurmGres || device.gpu.vendor == vendor)
      candidates.push_back(&device);
  }
  if (claim.numbering == Numbering::kNvidiaMinor) return WithMinor(candidates, *number);
  if (std::any_of(candidates.begin(), candidates.end(),
                  [](const GpuDevice* each) { return each->partitioned; })) {
    return std::nullopt;
  }
  if (claim.numbering == Numbering::kSlurmGres && slurm_order != SlurmGpuOrder::kUnknown) {
    return slurm_order == SlurmGpuOrder::kPci ? AtPlace(candidates, *number) : WithMinor(candidates, *number);
  }
  if (claim.numbering != Numbering::kSlurmGres && tenant.outer != nullptr) {
    return InsideAnother(candidates, *number, *tenant.outer);
  }
  return claim.numbering == Numbering::kNvidiaPci ? AtPlace(candidates, *number)
                                                  : InEitherOrder(candidates, *number, tenant);
}

}  // namespace exporter::host
