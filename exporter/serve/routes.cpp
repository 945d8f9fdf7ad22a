#include "serve/routes.h"

#include <algorithm>

#include "bridge/feed.h"
#include "serve/discovery.h"
#include "views/page/status_page.h"

namespace exporter {
namespace {

WebReply MetricsReply(const WebRequest& request, const Pollers::Set& running, const OwnMetrics& own_metrics) {
  std::vector<std::shared_ptr<const RenderedSeries>> series;
  for (const auto& poller : running.pollers)
    std::ranges::copy(poller->Current().series, std::back_inserter(series));
  const auto page = std::make_shared<const MetricsPage>(
      running.writer->Assemble(series, own_metrics.Text(*running.writer)));
  const bool gzip = request.accepts_gzip;
  WebReply reply{.content_type = "text/plain; version=0.0.4; charset=utf-8",
                 .headers = {{"Vary", "Accept-Encoding"}},
                 .stream = [page, gzip](const ByteSink& sink) { page->Write(gzip, sink); },
                 .streamed_bytes = page->Size(gzip)};
  if (gzip) reply.headers.emplace_back("Content-Encoding", "gzip");
  return reply;
}

WebReply UsageReply(const Pollers::Set& running) {
  for (const auto& poller : running.pollers) {
    if (poller->settings().type.name != "host") continue;
    const Publication host = poller->Current();
    if (!host.status.snapshot) return {503, "The host source has no fresh reading.\n"};
    return {200, WriteFeed(*host.status.snapshot, poller->created_timestamp_seconds(), host.age_seconds),
            "application/json"};
  }
  return {404, "This exporter has no host source.\n"};
}

WebReply DiscoveryReply(const Pollers::Set& running) {
  std::optional<std::string> targets = DiscoverHostExporters(running.pollers);
  if (!targets) return {503, "The scheduler is unreachable, so its nodes are not known.\n"};
  return {200, std::move(*targets), "application/json"};
}

WebReply StatusReply(const WebRequest& request, const Pollers::Set& running) {
  std::vector<SourceStatus> statuses;
  statuses.reserve(running.pollers.size());
  for (const auto& poller : running.pollers) statuses.push_back(poller->Current().status);
  return {.body = views::StatusPage(statuses, request.query, UnixSeconds()),
          .content_type = "text/html; charset=utf-8",
          .headers = {{"Content-Security-Policy", views::StatusPagePolicy()},
                      {"Referrer-Policy", "no-referrer"},
                      {"Cache-Control", "no-store"}}};
}

WebReply ReadyReply(const Pollers::Set& running) {
  const bool ready = std::ranges::all_of(running.pollers,
                                         [](const auto& poller) { return poller->Current().status.polled; });
  return ready ? WebReply{200, "Ready.\n"} : WebReply{503, "The first polls have not ended.\n"};
}

}  // namespace

WebReply Route(const WebRequest& request, Pollers::Set running, const OwnMetrics& own_metrics) {
  // On the status page, `cluster` chooses a source and hides none.
  if (request.path == "/") return StatusReply(request, running);
  if (const std::optional<std::string> cluster = request.Parameter("cluster")) {
    std::erase_if(running.pollers,
                  [&](const auto& poller) { return poller->settings().cluster != *cluster; });
    if (running.pollers.empty()) return {404, "No source has that cluster name.\n"};
  }
  if (request.path == "/metrics") return MetricsReply(request, running, own_metrics);
  if (request.path == "/usage") return UsageReply(running);
  if (request.path == "/sd") return DiscoveryReply(running);
  if (request.path == "/-/healthy") return {200, "Healthy.\n"};
  if (request.path == "/-/ready") return ReadyReply(running);
  return {404, "Not found.\n"};
}

}  // namespace exporter
