#pragma once

// YARN's web proxy, through which alone a job's master can be reached. It is part of each ResourceManager
// unless the cluster runs it standalone.

#include <string>
#include <unordered_set>
#include <vector>

#include "io/http.h"
#include "settings/section.h"
#include "sources/angel/visit.h"

namespace exporter::angel {

class WebProxy {
 public:
  // From the source's `web_proxy` block or, without one, from the ResourceManagers' settings.
  static WebProxy FromSettings(const Section& source);

  // Returns a visit for each job, in the same order.
  std::vector<Visit> VisitAll(const std::vector<Job>& jobs, const Deadline& deadline);
  // Why the visit to `job` failed, and what to do about it.
  Error Explain(const Job& job, const Error& failure) const;

 private:
  WebProxy(const Section& settings, int default_port);

  std::string user_name_;
  HttpClient http_;
  std::unordered_set<std::string> slow_jobs_;  // Their last visit timed out.
};

}  // namespace exporter::angel
