#include "sources/host/cgroups/slurm_job.h"

#include "model/text.h"
#include "sources/host/kernel_text.h"

namespace exporter::host {
namespace {

// slurmstepd calls itself "slurmstepd: [JOB.STEP]".
std::optional<int> JobIdInTitle(std::string_view title) {
  return IdAfter("slurmstepd: [", title.substr(0, title.find('.')));
}

void SetSlurmAllocation(Tenant& tenant, const Cgroup& cgroup) {
  tenant.cores = cgroup.Cpus();
  if (!tenant.cores.empty()) tenant.allocated.Set(Resource::kCpu, tenant.cores.size());
  // The hard limit is the allocation times AllowedRAMSpace, but recent kernels discard v1's soft limit.
  const auto soft = cgroup.SoftMemoryLimitBytes("memory.high");
  tenant.allocated.Set(Resource::kMemory, soft ? soft : tenant.limit.Get(Resource::kMemory));
}

}  // namespace

void SlurmJob::Describe(Tenant& tenant, const CgroupSite& site, const Cgroup& cgroup, Procfs& procfs,
                        bool with_gpus) {
  if (!id_) id_ = ParseId(site.id.allocation);
  if (!uid_) uid_ = IdAfter("uid_", site.parent.substr(site.parent.rfind('/') + 1));
  if (!id_ || uid_.value_or(0) == 0 || (with_gpus && !gpus_final_)) {
    for (const Folder::Entry& step : cgroup.Main().Folders()) {
      const bool has_script = step.name == "step_batch" || step.name == "step_interactive";
      InspectStep(Folder(cgroup.Main(), step.name), has_script, procfs, with_gpus);
    }
  }

  if (id_) tenant.id.allocation = tenant.job_id = std::to_string(*id_);
  if (uid_) tenant.user = procfs.UserName(*uid_);
  SetSlurmAllocation(tenant, cgroup);
  if (!gpus_) return;
  tenant.gpu_claims.emplace();
  for (const auto& [name, claim] : *gpus_) tenant.gpu_claims->push_back(claim);
}

void SlurmJob::InspectStep(const Folder& step, bool has_script, Procfs& procfs, bool with_gpus) {
  if (!id_) {
    for (const int pid : FirstProcesses(Folder(step, "slurm"))) id_ = JobIdInTitle(procfs.Title(pid));
  }
  const Folder user(step, "user");  // v2 only.
  const std::vector<int> tasks = FirstProcesses(user ? user : step);
  // A task is root's until it starts, and so is the `sleep` of the extern step: root is named only for a
  // script.
  for (auto pid = tasks.begin(); pid != tasks.end() && uid_.value_or(0) == 0; ++pid) {
    if (const auto uid = procfs.Uid(*pid); uid && (*uid != 0 || has_script)) uid_ = uid;
  }
  if (id_ && !with_gpus) return;
  for (const auto& reading : procfs.Environments(tasks)) {
    if (reading.environment) Learn(*reading.environment, has_script);
  }
}

void SlurmJob::Learn(const Environment& environment, bool has_script) {
  const auto id = ParseId(environment["SLURM_JOB_ID"]);
  if (!id_) id_ = id;
  if (!id || id != id_ || gpus_final_) return;

  // The script's variable lists all that the job holds here; a step's, only what that step was given.
  gpus_final_ = has_script;
  if (!gpus_ || has_script) gpus_.emplace();
  const bool shards = !environment["SLURM_SHARDS_ON_NODE"].empty();
  for (const auto name : Split(environment[has_script ? "SLURM_JOB_GPUS" : "SLURM_STEP_GPUS"], ',')) {
    GpuClaim claim{.name = std::string(name), .numbering = GpuClaim::Numbering::kSlurmGres};
    if (shards) claim.share.reset();
    gpus_->emplace(name, std::move(claim));
  }
  // MIG instances are numbered like GPUs above, and named only here.
  const std::string_view visible = environment["CUDA_VISIBLE_DEVICES"];
  if (!visible.starts_with("MIG-")) return;
  std::erase_if(*gpus_, [](const auto& entry) { return ParseId(entry.first).has_value(); });
  for (const auto name : Split(visible, ',')) gpus_->emplace(name, GpuClaim{.name = std::string(name)});
}

}  // namespace exporter::host
