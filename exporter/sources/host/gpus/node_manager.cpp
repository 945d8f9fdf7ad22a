#include "sources/host/gpus/node_manager.h"

#include <map>

#include "settings/client.h"

namespace exporter::host {
namespace {

std::string NodeManagerUrl(const Section& settings) {
  constexpr int kNodeManagerPort = 8042;
  settings.Allow(WithClientKeys({"url"}));
  const auto address = settings.Text("url");
  if (!address) settings.Fail("url", "is needed, such as http://localhost:8042");
  return NormalizeUrl(settings, "url", *address, kNodeManagerPort);
}

// Hadoop's JSON writer may give a list of one as the item itself, and a number as text.
std::multimap<std::string, GpuClaim> ClaimsByContainer(const Json& assigned) {
  std::multimap<std::string, GpuClaim> claims;
  const auto add = [&](const Json& device) {
    const Json minor = device["minorNumber"];
    std::string name =
        minor.IsString() ? std::string(minor.String()) : std::to_string(std::llround(minor.Number()));
    claims.emplace(device["containerId"].String(),
                   GpuClaim{std::move(name), GpuClaim::Numbering::kNvidiaMinor});
  };
  if (assigned.IsObject() && !assigned.Members().empty()) {
    add(assigned);
  } else {
    for (const Json device : assigned.Items()) add(device);
  }
  return claims;
}

}  // namespace

NodeManager::NodeManager(const Section& settings)
    : url_(NodeManagerUrl(settings)), http_(ReadHttpSettings(settings), {url_}) {}

void NodeManager::ReadGpuClaims(std::vector<Tenant>& tenants, const Deadline& deadline) {
  const std::string url = url_ + "/ws/v1/node/resources/yarn.io%2Fgpu";
  const JsonDocument document = http_.GetJson({.url = url}, deadline);
  const Json wrapped = document["nmGpuResourceInfo"];  // As Hadoop writes it since moving to Jersey 2.
  const Json reply = wrapped.Present() ? wrapped : document.root();
  if (!reply["totalGpuDevices"].Present()) {
    throw Error(Reason::kParse, url + " lists no GPUs",
                "Add yarn.io/gpu to yarn.nodemanager.resource-plugins, or remove `node_manager`.");
  }
  const auto claims = ClaimsByContainer(reply["assignedGpuDevices"]);
  for (Tenant& tenant : tenants) {
    if (tenant.id.scheduler != kYarn) continue;
    tenant.gpu_claims.emplace();
    for (auto [claim, end] = claims.equal_range(tenant.id.part); claim != end; ++claim) {
      tenant.gpu_claims->push_back(claim->second);
    }
  }
}

}  // namespace exporter::host
