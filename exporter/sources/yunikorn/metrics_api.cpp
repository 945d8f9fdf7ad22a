#include "sources/yunikorn/metrics_api.h"

#include <cstdlib>
#include <unordered_map>
#include <utility>

#include "io/url.h"
#include "settings/client.h"

namespace exporter::yunikorn {
namespace {

// The API server's address, as the kubelet gives it to every pod. Empty outside one.
std::string InClusterUrl() {
  const char* host = std::getenv("KUBERNETES_SERVICE_HOST");
  const char* port = std::getenv("KUBERNETES_SERVICE_PORT");
  if (host == nullptr || port == nullptr) return {};
  return "https://" + HostInUrl(host) + ":" + port;
}

void UseServiceAccount(HttpSettings& http) {
  const std::string folder = "/var/run/secrets/kubernetes.io/serviceaccount/";
  if (http.tls.ca_file.empty()) http.tls.ca_file = folder + "ca.crt";
  if (!http.authorization && !http.basic_auth && !http.kerberos && http.tls.cert_file.empty()) {
    http.authorization = HttpSettings::Authorization{.credentials = {.file = folder + "token"}};
  }
}

std::string MetricsApiCure(const HttpStatusError& error) {
  switch (error.reply().status) {
    case 403:
      return "Bind a ClusterRole that may list pods and nodes in the API group metrics.k8s.io.";
    case 404:
      return "Install metrics-server, and check that metrics_api.url is the Kubernetes API server.";
    case 503:
      return "Check that metrics-server is running: kubectl get apiservice v1beta1.metrics.k8s.io";
    default:
      return error.cure();
  }
}

}  // namespace

std::unique_ptr<MetricsApi> MetricsApi::FromSettings(const Section& source) {
  const Section section = source.Child("metrics_api");
  section.Allow(WithClientKeys({"enabled", "url"}));
  HttpSettings http = ReadHttpSettings(section);
  if (!section.Flag("enabled").value_or(source.Has("metrics_api"))) return nullptr;

  if (const auto address = section.Text("url")) {
    const bool has_scheme = address->find("://") != std::string::npos;
    const std::string url = NormalizeUrl(section, "url", has_scheme ? *address : "https://" + *address, 443);
    return std::make_unique<MetricsApi>(url, std::move(http));
  }
  UseServiceAccount(http);
  return std::make_unique<MetricsApi>(InClusterUrl(), std::move(http));
}

MetricsApi::MetricsApi(std::string url, HttpSettings http)
    : url_(std::move(url)), http_(std::move(http), {url_}) {}

PodListener MetricsApi::StartPoll() {
  pod_usage_.StartPoll();
  return [this](const Allocation& pod, std::optional<double> since) { pod_usage_.Expect(pod, since); };
}

void MetricsApi::Measure(Snapshot& snapshot, const Deadline& deadline) {
  if (url_.empty()) {
    throw Error(Reason::kOther, "metrics_api has no url, and the exporter is not running in a pod",
                "Set metrics_api.url to the Kubernetes API server, with credentials for it.");
  }
  const double now_seconds = UnixSeconds();
  const auto read = [&](const Json& item) { pod_usage_.Read(item, now_seconds); };
  ReadItems("pods", {"items", read, CountSkipped(snapshot, "pod_metrics")}, deadline);
  pod_usage_.Apply(snapshot.nodes);
  MeasureMachines(snapshot, deadline);
}

void MetricsApi::MeasureMachines(Snapshot& snapshot, const Deadline& deadline) {
  const double now_seconds = UnixSeconds();
  std::unordered_map<std::string, Amounts> used;
  const auto read = [&](const Json& item) {
    if (IsFresh(item, now_seconds)) used.emplace(item["metadata"]["name"].String(), ReadUsage(item["usage"]));
  };
  ReadItems("nodes", {"items", read, CountSkipped(snapshot, "node_metrics")}, deadline);
  for (Node& node : snapshot.nodes) node.machine.used = used[node.name];
}

void MetricsApi::ReadItems(std::string_view kind, const JsonList& items, const Deadline& deadline) {
  const std::string url = url_ + "/apis/metrics.k8s.io/v1beta1/" + std::string(kind);
  std::string next_page;
  try {
    do {
      const std::string query = next_page.empty() ? "" : "?continue=" + PercentEncode(next_page);
      const JsonDocument rest = http_.GetJson({.url = url + query}, deadline, {items});
      if (!rest["items"].IsArray()) throw Error(Reason::kParse, url + ": the reply has no list of items");
      next_page = rest["metadata"]["continue"].StringOr();
    } while (!next_page.empty());
  } catch (const HttpStatusError& error) {
    throw Error(error.reason(), error.what(), MetricsApiCure(error));
  }
}

}  // namespace exporter::yunikorn
