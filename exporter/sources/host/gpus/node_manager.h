#pragma once

#include <string>
#include <vector>

#include "io/http.h"
#include "settings/section.h"
#include "sources/host/tenant.h"

namespace exporter::host {

// Asks this host's NodeManager which GPUs its containers hold, which nothing in /proc or a cgroup says.
class NodeManager {
 public:
  explicit NodeManager(const Section& settings);

  // Sets the GPU claims of the YARN tenants. Throws Error.
  void ReadGpuClaims(std::vector<Tenant>& tenants, const Deadline& deadline);

 private:
  std::string url_;
  HttpClient http_;
};

}  // namespace exporter::host
