#include "sources/angel/web_proxy.h"

#include "settings/client.h"
#include "sources/hadoop/resource_manager.h"

namespace exporter::angel {
namespace {

constexpr int kStandaloneProxyPort = 9099;
// Each takes one of the proxy's threads, which are the ResourceManager's.
constexpr std::size_t kJobsAtOnce = 8;

}  // namespace

WebProxy WebProxy::FromSettings(const Section& source) {
  if (!source.Has("web_proxy")) return {source, hadoop::kResourceManagerPort};
  const Section standalone = source.Child("web_proxy");
  standalone.Allow(WithClientKeys({"urls", "user_name"}));
  return {standalone, kStandaloneProxyPort};
}

WebProxy::WebProxy(const Section& settings, int default_port)
    : user_name_(settings.Text("user_name").value_or("")),
      http_(ReadHttpSettings(settings), ReadUrls(settings, "urls", default_port)) {}

std::vector<Visit> WebProxy::VisitAll(const std::vector<Job>& jobs, const Deadline& deadline) {
  std::vector<Visit> visits;
  visits.reserve(jobs.size());
  for (const Job& job : jobs) visits.emplace_back(job.id, job.url, http_.IsNamed(job.url) ? user_name_ : "");

  // A frozen master holds its slot for half the poll. Those go last, so that they cannot crowd out the rest.
  std::vector<Visit*> order;
  order.reserve(visits.size());
  for (const bool slow : {false, true}) {
    for (Visit& visit : visits) {
      if (slow_jobs_.contains(visit.application_id()) == slow) order.push_back(&visit);
    }
  }

  auto next = order.begin();
  const auto next_call = [&] {
    std::optional<HttpClient::Call> call;
    while (!call && next != order.end()) call = (*next++)->Start();
    return call;
  };
  http_.GetMany(next_call, kJobsAtOnce, deadline.Share(2).Left(), deadline);

  std::unordered_set<std::string> slow;
  for (const Visit& visit : visits) {
    const bool timed_out = visit.failure() && visit.failure()->reason() == Reason::kTimeout;
    if (visit.started() ? timed_out : slow_jobs_.contains(visit.application_id())) {
      slow.insert(visit.application_id());
    }
  }
  slow_jobs_ = std::move(slow);
  return visits;
}

Error WebProxy::Explain(const Job& job, const Error& failure) const {
  if (job.url.empty() && !job.start_timestamp_seconds) {
    return {Reason::kAuth, job.id + ": an ACL hides its tracking URL from the exporter's user",
            "Add that user to yarn.admin.acl, or to the queue's administrators."};
  }
  if (failure.reason() != Reason::kAuth || http_.IsNamed(job.url)) return failure;
  return {Reason::kAuth, failure.what(),
          "No credentials were sent, because the settings do not name this address. Write a ResourceManager "
          "this way under `urls`; give a standalone proxy a `web_proxy` block."};
}

}  // namespace exporter::angel
