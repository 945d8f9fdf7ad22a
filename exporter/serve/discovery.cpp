#include "serve/discovery.h"

#include <fmt/format.h>

#include <unordered_set>

#include "io/url.h"

namespace exporter {
namespace {

void AppendTarget(std::string& out, const Url& url, const std::string& cluster, const std::string& node) {
  out += fmt::format(R"({}{{"targets":["{}:{}"],"labels":{{"__scheme__":"{}","__metrics_path__":)",
                     out.size() > 1 ? ",\n" : "", url.host, url.port, url.scheme);
  AppendJsonString(out, url.path);
  out += R"(,"cluster":)";
  AppendJsonString(out, cluster);
  out += R"(,"node":)";
  AppendJsonString(out, node);
  out += "}}";
}

}  // namespace

std::optional<std::string> DiscoverHostExporters(std::span<const std::shared_ptr<Poller>> pollers) {
  std::string out = "[";
  std::unordered_set<std::string> listed;  // A machine under two schedulers is scraped once.
  for (const auto& poller : pollers) {
    if (poller->host_exporters() == nullptr) continue;
    const SourceStatus status = poller->Current().status;
    if (!status.Up() || !status.snapshot) return std::nullopt;
    for (const Node& node : status.snapshot->nodes) {
      const std::optional<std::string> base = poller->host_exporters()->UrlOf(node);
      if (node.capacity.Empty() || !base || !listed.insert(*base).second) continue;
      const std::optional<Url> url = ParseUrl(*base + "/metrics");
      if (url && !IsLinkLocal(*url)) AppendTarget(out, *url, status.cluster, node.name);
    }
  }
  return out + "]\n";
}

}  // namespace exporter
