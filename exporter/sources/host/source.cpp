#include "sources/host/source.h"

#include <sys/utsname.h>

#include "sources/host/allocations.h"
#include "sources/host/cgroups/reader.h"
#include "sources/host/gpus/holders.h"
#include "sources/host/gpus/node_manager.h"
#include "sources/host/gpus/reader.h"
#include "sources/host/machine.h"
#include "sources/host/processes/reader.h"
#include "sources/host/tenant_index.h"

namespace exporter::host {
namespace {

std::string OwnName() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

SlurmGpuOrder ReadSlurmGpuOrder(const Section& settings) {
  const auto order = settings.Choice("slurm_gpu_order", {"pci", "minor"});
  if (!order) return SlurmGpuOrder::kUnknown;
  return *order == "pci" ? SlurmGpuOrder::kPci : SlurmGpuOrder::kMinor;
}

std::string SysfsOf(const Section& settings) { return settings.Path("sysfs").value_or("/sys"); }

class HostSource : public Source {
 public:
  explicit HostSource(const Section& settings)
      : name_(settings.Text("node").value_or(OwnName())),
        slurm_gpu_order_(ReadSlurmGpuOrder(settings)),
        procfs_(settings.Path("procfs").value_or("/proc")),
        cores_(procfs_.path() + "/stat"),
        gpus_(SysfsOf(settings)),
        cgroups_(settings.Path("cgroupfs").value_or(SysfsOf(settings) + "/fs/cgroup"),
                 settings.Path("kubelet_dir").value_or("/var/lib/kubelet")) {
    if (settings.Has("node_manager")) node_manager_.emplace(settings.Child("node_manager"));
  }

  Snapshot Poll(const Deadline& deadline) override {
    Snapshot snapshot{.single_host = true};
    Node& node = snapshot.nodes.emplace_back(Node{.name = name_});
    procfs_.Begin(deadline);
    // The GPUs come first because they may keep us waiting; all counters are then read close together.
    GpuReport gpus = ReadGpus(snapshot, deadline.Share(2));
    const bool with_gpus = !gpus.devices.empty();
    ReadMachine(snapshot, node);
    std::vector<Tenant> trees = processes_.Read(procfs_, snapshot.warnings);
    snapshot.sampled_at_seconds = Seconds(Clock::now().time_since_epoch());
    CgroupFindings cgroups;
    ReadPart(snapshot, "cgroups",
             [&] { cgroups = cgroups_.Read(node.cores.size(), with_gpus, procfs_, snapshot.warnings); });

    std::vector<Tenant> tenants = MergeTenants(std::move(cgroups.tenants), std::move(trees));
    const TenantIndex index(tenants, procfs_);
    if (node_manager_ && with_gpus) {
      ReadPart(snapshot, "node_manager", [&] { node_manager_->ReadGpuClaims(tenants, deadline.Share(2)); });
    }
    AssignGpus(snapshot, std::move(gpus), tenants, index, slurm_gpu_order_, cgroups.has_slurm);

    std::vector<Ledger::Entry> entries = ledger_.Record(tenants);
    AddAllocations(node, entries, cgroups.has_slurm);
    for (Ledger::Entry& entry : entries) snapshot.workloads.push_back(std::move(entry.workload));
    return snapshot;
  }

  Duration WarmUp() const override { return std::chrono::seconds(1); }

 private:
  GpuReport ReadGpus(Snapshot& snapshot, const Deadline& deadline) {
    std::optional<GpuReport> report = gpus_.Read(procfs_.folder(), deadline);
    if (!report) return {};
    snapshot.parts.push_back({"gpus", report->problem});
    return std::move(*report);
  }

  // The source is down only if `procfs` is no /proc at all.
  void ReadMachine(Snapshot& snapshot, Node& node) {
    const bool cores = ReadPart(snapshot, "cores", [&] { cores_.Read(node); });
    const bool memory =
        ReadPart(snapshot, "memory", [&] { ReadMemory(procfs_.path() + "/meminfo", node.machine); });
    if (cores || memory) return;
    const Problem& problem = *snapshot.parts.front().problem;
    throw Error(Reason::kRead, problem.cause, problem.cure);
  }

  std::string name_;
  SlurmGpuOrder slurm_gpu_order_;
  Procfs procfs_;
  CoreMeter cores_;
  GpuReader gpus_;
  CgroupReader cgroups_;
  ProcessReader processes_;
  std::optional<NodeManager> node_manager_;
  Ledger ledger_;
};

}  // namespace

SourceType Type() {
  return {.name = "host",
          .keys = {"node", "procfs", "sysfs", "cgroupfs", "kubelet_dir", "slurm_gpu_order", "node_manager"},
          .make = [](const Section& settings, const SourceOptions& /*options*/) -> std::unique_ptr<Source> {
            return std::make_unique<HostSource>(settings);
          }};
}

}  // namespace exporter::host
