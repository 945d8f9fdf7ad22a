#include "sources/host/processes/markers.h"

#include "model/text.h"
#include "sources/hadoop/container_id.h"
#include "sources/host/kernel_text.h"

namespace exporter::host {
namespace {

// What a HyperQueue task holds of a resource that has named items, such as cores.
struct HeldItems {
  std::vector<std::string_view> names;
  std::optional<double> amount;

  // Only the last item can be held in part, but which that is goes unsaid.
  double Share() const { return std::min(1.0, amount.value_or(0) / static_cast<double>(names.size())); }
};

// A request reads "0.5 compact" or "all".
std::optional<double> RequestedAmount(std::string_view request) {
  const auto amount = ParseNumber(TakeWord(request));
  return amount > 0 ? amount : std::nullopt;
}

HeldItems ItemsOf(std::string_view request, std::string_view names) {
  HeldItems items{.names = Split(names, ','), .amount = RequestedAmount(request)};
  if (!items.amount && !items.names.empty()) items.amount = items.names.size();
  return items;
}

void AddGpus(Tenant& task, const Environment& environment, const std::string& vendor,
             GpuClaim::Numbering numbering) {
  const HeldItems gpus = ItemsOf(environment["HQ_RESOURCE_REQUEST_gpus_" + vendor],
                                 environment["HQ_RESOURCE_VALUES_gpus_" + vendor]);
  for (const std::string_view name : gpus.names) {
    task.gpu_claims->push_back({.name = std::string(name), .numbering = numbering, .share = gpus.Share()});
  }
}

}  // namespace

std::optional<Tenant> YarnContainerOf(const Environment& environment) {
  const std::string_view container = environment["CONTAINER_ID"];
  const std::string application = hadoop::ApplicationOf(container);
  if (application.empty()) return std::nullopt;
  // Containers may all run as one user, such as `nobody`; the variable names the application's.
  return Tenant{.id = {kYarn, application, std::string(container)},
                .job_id = application,
                .user = std::string(environment["USER"])};
}

std::optional<Tenant> HyperQueueTaskOf(const Environment& environment) {
  const std::string job(environment["HQ_JOB_ID"]);
  const std::string number(environment["HQ_TASK_ID"]);
  if (!ParseCount(job) || !ParseCount(number)) return std::nullopt;
  Tenant task{
      .id = {kHyperQueue, job, number}, .job_id = job, .origin = std::string(environment["HQ_INSTANCE_ID"])};

  const HeldItems cpus = ItemsOf(environment["HQ_RESOURCE_REQUEST_cpus"], environment["HQ_CPUS"]);
  if (!cpus.amount) return task;  // A task on several nodes is told nothing.
  task.allocated.Set(Resource::kCpu, cpus.amount);
  if (const auto mebibytes = RequestedAmount(environment["HQ_RESOURCE_REQUEST_mem"])) {
    task.allocated.Set(Resource::kMemory, *mebibytes * kMebibyte);
  }
  if (environment["HQ_PIN"] == "taskset" && !cpus.names.empty()) {  // Otherwise it may run on any core.
    task.cores = ParseCpuList(environment["HQ_CPUS"]);
    task.core_share = cpus.Share();
  }
  task.gpu_claims.emplace();
  AddGpus(task, environment, "nvidia", GpuClaim::Numbering::kNvidiaPci);
  AddGpus(task, environment, "amd", GpuClaim::Numbering::kAmd);
  return task;
}

}  // namespace exporter::host
