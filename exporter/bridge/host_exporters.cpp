#include "bridge/host_exporters.h"

#include <unordered_map>

#include "bridge/merge.h"
#include "io/url.h"
#include "settings/client.h"

namespace exporter {
namespace {

constexpr std::string_view kNodeMark = "{node}";
constexpr int kHostExporterPort = 10140;

std::string Replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

std::string ReadUrlPattern(const Section& section) {
  const std::string pattern = section.Text("url").value_or("");
  // One address for every node would set one machine's use against all their allocations.
  if (pattern.find(kNodeMark) == std::string::npos)
    section.Fail("url", "must hold {node}, as in \"http://{node}:10140\"");
  constexpr std::string_view kStandIn = "node-stand-in";
  std::string url = NormalizeUrl(section, "url", Replaced(pattern, kNodeMark, kStandIn), kHostExporterPort);
  for (const std::string_view route : {"/usage", "/metrics"}) {
    if (url.ends_with(route)) url.resize(url.size() - route.size());
  }
  return Replaced(url, kStandIn, kNodeMark);
}

// An empty node that is down or powered off has no exporter to answer, and nothing to measure.
bool WorthAsking(const Node& node) {
  return !node.allocations.empty() ||
         (!node.capacity.Empty() && node.healthy.value_or(true) && node.schedulable.value_or(true));
}

}  // namespace

std::unique_ptr<HostExporters> HostExporters::Make(const Section& source, std::string_view scheduler,
                                                   const SourceOptions& options) {
  if (!source.Has("host_exporters")) return nullptr;
  const Section section = source.Child("host_exporters");
  std::optional<RoundSettings> settings = ReadRoundSettings(section, "host_exporters", options, {"url"});
  if (!settings) return nullptr;
  return std::make_unique<HostExporters>(ReadUrlPattern(section), scheduler, std::move(*settings));
}

HostExporters::HostExporters(std::string url_pattern, std::string_view scheduler, RoundSettings settings)
    : url_pattern_(std::move(url_pattern)),
      rounds_(std::move(settings), {"/usage"},
              [scheduler](const Worker&, const std::vector<Json>& replies, const Feed* previous) {
                return ReadFeed(replies[0], scheduler, previous);
              }) {}

std::optional<std::string> HostExporters::UrlOf(const Node& node) const {
  if (!IsPlainHost(node.name)) return std::nullopt;
  return Replaced(url_pattern_, kNodeMark, HostInUrl(node.name));
}

void HostExporters::Merge(Snapshot& snapshot, const Deadline& deadline) {
  std::unordered_map<std::string_view, std::vector<Node*>> hosts;
  std::vector<Worker> workers;
  for (Node& node : snapshot.nodes) {
    if (!WorthAsking(node)) continue;
    std::vector<Node*>& on_host = hosts[node.name];
    on_host.push_back(&node);
    if (on_host.size() > 1) continue;
    if (std::optional<std::string> url = UrlOf(node)) workers.push_back({node.name, std::move(*url)});
  }
  const auto readings = rounds_.Update(std::move(workers), snapshot, deadline);
  for (const auto& [name, on_host] : hosts) {
    if (const Feed* feed = readings.Find(on_host[0]->name)) MergeFeed(*feed, on_host);
  }
}

}  // namespace exporter
