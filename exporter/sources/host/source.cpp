#include "sources/host/source.h"

#include <sys/utsname.h>

#include "sources/host/allocations.h"
#include "sources/host/cgroups/reader.h"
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

class HostSource : public Source {
 public:
  explicit HostSource(const Section& settings)
      : name_(settings.Text("node").value_or(OwnName())),
        sysfs_(settings.Path("sysfs").value_or("/sys")),
        procfs_(settings.Path("procfs").value_or("/proc")),
        cores_(procfs_.path() + "/stat"),
        cgroups_(settings.Path("cgroupfs").value_or(sysfs_ + "/fs/cgroup"),
                 settings.Path("kubelet_dir").value_or("/var/lib/kubelet")) {}

  Snapshot Poll(const Deadline& deadline) override {
    Snapshot snapshot{.single_host = true};
    Node& node = snapshot.nodes.emplace_back(Node{.name = name_});
    procfs_.Begin(deadline);
    ReadMachine(snapshot, node);

    std::vector<Tenant> trees = processes_.Read(procfs_, snapshot.warnings);
    snapshot.sampled_at_seconds = Seconds(Clock::now().time_since_epoch());
    CgroupFindings cgroups;
    ReadPart(snapshot, "cgroups", [&] { cgroups = cgroups_.Read(node, procfs_, snapshot.warnings); });
    std::vector<Tenant> tenants = MergeTenants(std::move(cgroups.tenants), std::move(trees));
    const TenantIndex index(tenants, procfs_);

    std::vector<Ledger::Entry> entries = ledger_.Record(tenants);
    AddAllocations(node, entries, cgroups.has_slurm);
    for (Ledger::Entry& entry : entries) snapshot.workloads.push_back(std::move(entry.workload));
    return snapshot;
  }

  Duration WarmUp() const override { return std::chrono::seconds(1); }

 private:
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
  std::string sysfs_;
  Procfs procfs_;
  CoreMeter cores_;
  CgroupReader cgroups_;
  ProcessReader processes_;
  Ledger ledger_;
};

}  // namespace

SourceType Type() {
  return {.name = "host",
          .keys = {"node", "procfs", "sysfs", "cgroupfs", "kubelet_dir"},
          .make = [](const Section& settings, const SourceOptions& /*options*/) -> std::unique_ptr<Source> {
            return std::make_unique<HostSource>(settings);
          }};
}

}  // namespace exporter::host
