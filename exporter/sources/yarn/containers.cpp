#include "sources/yarn/containers.h"

#include <fmt/format.h>

#include <map>

#include "io/error.h"
#include "model/text.h"
#include "sources/hadoop/container_id.h"
#include "sources/hadoop/resource_manager.h"
#include "sources/yarn/resources.h"

namespace exporter::yarn {
namespace {

void AddContainer(const Json& record, std::map<std::string, Allocation>& by_application) {
  // Like the ResourceManager's sums, these leave out queued and opportunistic containers.
  if (record["state"].String() != "RUNNING" || record["executionType"].StringOr() == "OPPORTUNISTIC") return;
  const std::string_view id = record["id"].String();
  const std::string_view user = record["user"].StringOr();
  const Resources held = ReadVcoresAndMebibytes(record["totalVCoresNeeded"], record["totalMemoryNeededMB"]);
  const std::string application = hadoop::ApplicationOf(id);
  if (application.empty()) throw Error(Reason::kParse, "\"id\" is not a container id");

  Allocation& allocation = by_application[application];
  allocation.id = allocation.job_id = application;
  allocation.user = user;
  allocation.allocated.Add(held);
  allocation.details.Edit().parts.push_back({std::string(id), static_cast<const Amounts&>(held)});
  allocation.tasks.Add("running");
}

}  // namespace

Containers ReadContainers(const Json& reply) {
  Containers containers;
  std::map<std::string, Allocation> by_application;
  for (const Json& record : hadoop::ListIn(reply, "containers", "container").Items()) {
    try {
      AddContainer(record, by_application);
    } catch (const Error&) {
      ++containers.skipped;
    }
  }
  containers.allocations.reserve(by_application.size());
  for (auto& [id, allocation] : by_application) containers.allocations.push_back(std::move(allocation));
  return containers;
}

}  // namespace exporter::yarn
