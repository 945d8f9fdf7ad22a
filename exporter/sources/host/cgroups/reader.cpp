#include "sources/host/cgroups/reader.h"

#include "model/text.h"
#include "sources/host/cgroups/kubelet.h"
#include "sources/host/kernel_text.h"

namespace exporter::host {
namespace {

Tenant MeasureCgroup(const CgroupSite& site, const Cgroup& cgroup) {
  Tenant tenant{.id = site.id,
                .basis = UsageBasis::kCgroup,
                .origin = std::to_string(site.inodes),
                .read_at = Clock::now(),
                .cpu_seconds = cgroup.CpuSeconds(),
                .memory_bytes = cgroup.WorkingSetBytes(),
                .cgroups = {site.name},
                .cgroup_paths = site.parent};
  if (site.id.scheduler != kSlurm) tenant.limit.Set(Resource::kCpu, cgroup.CpuQuota());  // Slurm sets none.
  tenant.limit.Set(Resource::kMemory, cgroup.MemoryLimitBytes());
  return tenant;
}

// CPU is left out: the weight gives vcores, and only the ResourceManager knows how many make a thread.
void DescribeYarnContainer(Tenant& container) {
  container.job_id = container.id.allocation;
  container.allocated.Set(Resource::kMemory, container.limit.Get(Resource::kMemory));
}

// Mesos denies all devices, then allows a container's own: "c 195:MINOR rwm".
std::optional<std::vector<GpuClaim>> NvidiaDevicesIn(std::string_view rules) {
  constexpr int kFirstControlDevice = 254;
  std::vector<GpuClaim> claims;
  while (const auto rule = TakeLine(rules)) {
    if (rule->starts_with('a')) return std::nullopt;
    const auto minor = IdAfter("c 195:", rule->substr(0, rule->rfind(' ')));
    if (minor && *minor < kFirstControlDevice) {
      claims.push_back({.name = std::to_string(*minor), .numbering = GpuClaim::Numbering::kNvidiaMinor});
    }
  }
  return rules.empty() ? std::optional(claims) : std::nullopt;
}

void DescribeMesosContainer(Tenant& container, const Cgroup& cgroup) {
  if (const auto shares = cgroup.CpuShares()) {
    container.allocated.Set(Resource::kCpu, *shares / 1024);
  } else if (const auto weight = cgroup.CpuWeight()) {
    container.allocated.Set(Resource::kCpu, *weight / 100);
  }
  container.allocated.Set(Resource::kMemory, cgroup.SoftMemoryLimitBytes("memory.low"));
  if (const auto rules = cgroup.AllowedDevices()) container.gpu_claims = NvidiaDevicesIn(*rules);
}

void DescribeEngineContainer(Tenant& container, const CgroupSite& site, const Cgroup& cgroup,
                             std::size_t threads, Procfs& procfs) {
  // On v1 a container without a cpuset of its own is given all CPUs.
  const std::size_t cpus = cgroup.Cpus().size();
  const auto quota = container.limit.Get(Resource::kCpu);
  if (cpus > 0 && cpus < threads && (!quota || static_cast<double>(cpus) < *quota)) {
    container.limit.Set(Resource::kCpu, cpus);
  }
  for (const std::string_view name : Split(site.parent, '/')) {  // Rootless: below user-UID.slice.
    if (const auto uid = IdAfter("user-", name.substr(0, name.find('.')))) {
      container.user = procfs.UserName(*uid);
    }
  }
}

}  // namespace

CgroupFindings CgroupReader::Read(std::size_t threads, bool with_gpus, Procfs& procfs,
                                  std::vector<Problem>& warnings) {
  const CgroupSurvey survey(root_);
  if (survey.blind_spot()) warnings.push_back(*survey.blind_spot());
  auto earlier_jobs = std::exchange(slurm_jobs_, {});
  std::optional<Kubelet> kubelet;
  bool slurm_uncounted = false;
  std::vector<Tenant> tenants;
  for (const auto& [key, site] : survey.sites()) {
    const Cgroup cgroup = survey.Open(site);
    if (cgroup.Deserted(procfs.InRootNamespace())) continue;
    Tenant& tenant = tenants.emplace_back(MeasureCgroup(site, cgroup));
    if (site.id.scheduler == kSlurm) {
      const std::string job = key + "/" + tenant.origin;
      slurm_jobs_.insert(earlier_jobs.extract(job));
      slurm_jobs_[job].Describe(tenant, site, cgroup, procfs, with_gpus);
      slurm_uncounted = slurm_uncounted || !cgroup.CountsCpuTime();
    } else if (site.id.scheduler == kKubernetes) {
      if (!kubelet) kubelet.emplace(kubelet_folder_);
      kubelet->Describe(tenant, site, cgroup);
    } else if (site.id.scheduler == kYarn) {
      DescribeYarnContainer(tenant);
    } else if (site.id.scheduler == kMesos) {
      DescribeMesosContainer(tenant, cgroup);
    } else {
      DescribeEngineContainer(tenant, site, cgroup, threads, procfs);
    }
  }
  if (slurm_uncounted) {
    warnings.push_back({"Slurm's jobs have no cpuacct cgroup, so their CPU use is unknown",
                        "Set JobAcctGatherType=jobacct_gather/cgroup in slurm.conf, or use cgroup v2."});
  }
  return {std::move(tenants), survey.has_slurm() && !survey.blind_spot()};
}

}  // namespace exporter::host
