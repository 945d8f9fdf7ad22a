#include "views/page/status_page.h"

#include <sodium.h>

#include <algorithm>
#include <array>

#include "io/base64.h"
#include "views/findings.h"
#include "views/page/node_view.h"
#include "views/page/overview.h"
#include "views/page/style.h"
#include "views/page/widgets.h"
#include "views/quantity.h"
#include "views/rankings.h"

namespace exporter::views {
namespace {

struct Health {
  std::string_view style;
  std::string_view text;  // Each has a shape of its own, for readers who cannot tell the colours apart.
};

Health HealthOf(const SourceStatus& status) {
  if (!status.polled) return {"waiting", "○ Starting"};
  if (status.failure) return {"failure", "✕ Down"};
  const std::vector<Finding> problems = ProblemsOf(status);
  const auto failed = [](const Finding& finding) { return finding.verdict == Verdict::kFailure; };
  if (std::any_of(problems.begin(), problems.end(), failed)) return {"warning", "▲ Partly up"};
  return {"ok", "● Up"};
}

std::string AgeOf(const SourceStatus& status, double now_seconds) {
  if (!status.last_success_timestamp_seconds) return "no data yet";
  return fmt::format("read {} ago", FormatAge(now_seconds - *status.last_success_timestamp_seconds));
}

const SourceStatus& ChooseSource(std::span<const SourceStatus> statuses, const Address& address) {
  for (const SourceStatus& status : statuses) {
    if (status.cluster == address.Get("cluster") && status.type == address.Get("source")) return status;
  }
  const auto has_data = [](const SourceStatus& status) { return status.snapshot != nullptr; };
  const auto found = std::find_if(statuses.begin(), statuses.end(), has_data);
  return found == statuses.end() ? statuses.front() : *found;
}

Address AddressOf(const SourceStatus& status, const Address& address) {
  return address.With("cluster", status.cluster).With("source", status.type);
}

void AddSourceCard(Markup& page, const SourceStatus& status, bool chosen, double now_seconds) {
  const Health health = HealthOf(status);
  page.Add(R"(<a class="card source" href="{}" aria-current="{}"><b>{}</b><span class="health {}">{}</span>)"
           R"(<small>{} · {}</small>)",
           AddressOf(status, Address()).Link(), chosen ? "true" : "false", status.cluster, health.style,
           health.text, status.type, AgeOf(status, now_seconds));
  if (status.snapshot) {
    const Table totals = TotalsTable(*status.snapshot);
    if (!totals.rows.empty() && totals.rows.front().bar) AddBar(page, *totals.rows.front().bar);
  }
  page.Add("</a>");
}

void AddSourceHeading(Markup& page, const SourceStatus& status, double now_seconds) {
  const Health health = HealthOf(status);
  page.Add(R"(<div class="heading"><h1>{}</h1><span class="health {}">{}</span><p>{})", status.cluster,
           health.style, health.text, status.type);
  if (status.snapshot) page.Add(" · {}", Summary(*status.snapshot));
  page.Add(" · {}", AgeOf(status, now_seconds));
  for (const auto& [reason, count] : status.errors.entries()) {
    if (count > 0)
      page.Add(" · {} ({})", FormatCount(static_cast<std::size_t>(count), "failed poll"), reason);
  }
  page.Add("</p></div>");
  AddProblems(page, status);
  if (status.failure && status.snapshot) {
    page.Add(R"(<p class="problem warning">The figures below are from the last poll that worked.</p>)");
  }
}

void AddSources(Markup& page, std::span<const SourceStatus> statuses, const Address& asked,
                double now_seconds) {
  const SourceStatus& chosen = ChooseSource(statuses, asked);
  if (statuses.size() > 1) {
    page.Add(R"(<nav class="sources" aria-label="Sources">)");
    for (const SourceStatus& status : statuses) AddSourceCard(page, status, &status == &chosen, now_seconds);
    page.Add("</nav>");
  }
  for (const SourceStatus& status : statuses) {
    if (!status.failure || &status == &chosen) continue;
    page.Add(R"(<p class="problem failure"><b>{} is down</b> {}</p>)", LabelOf(status),
             status.failure->cause);
  }
  AddSourceHeading(page, chosen, now_seconds);
  if (!chosen.snapshot) return;

  const Address address = AddressOf(chosen, asked);
  const Resource resource = ResourceNamed(address.Get("resource")).value_or(Resource::kCpu);
  if (address.Get("node").empty()) {
    AddOverview(page, *chosen.snapshot, resource, address);
  } else {
    AddNodeView(page, statuses, chosen, resource, address);
  }
}

// The patterns let a bar be read without its colours.
constexpr std::string_view kPatterns =
    R"(<svg class="patterns" aria-hidden="true">)"
    R"(<pattern id="stripes" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45) ">)"
    R"(<rect width="6" height="6"/><rect class="ink" width="2" height="6"/></pattern>)"
    R"(<pattern id="dots" width="4" height="4" patternUnits="userSpaceOnUse">)"
    R"(<rect width="4" height="4"/><circle class="ink" cx="2" cy="2" r=".9"/></pattern></svg>)";

constexpr std::string_view kIcon =
    "data:image/svg+xml,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 16 16'%3E"
    "%3Cpath fill='%233566d6' d='M1 1h6v6H1zM9 1h6v6H9zM1 9h6v6H1z'/%3E"
    "%3Cpath fill='%23f0a030' d='M9 9h6v6H9z'/%3E%3C/svg%3E";

std::string HashOfStyle() {
  std::array<unsigned char, crypto_hash_sha256_BYTES> hash{};
  crypto_hash_sha256(hash.data(), reinterpret_cast<const unsigned char*>(kStyle.data()), kStyle.size());
  return EncodeBase64({reinterpret_cast<const char*>(hash.data()), hash.size()});
}

}  // namespace

std::string StatusPage(std::span<const SourceStatus> statuses, const QueryParameters& query,
                       double now_seconds) {
  Markup page;
  page.Add(R"(<header class="top"><a href="?"><img src="{}" alt="">cluster_exporter</a><span>{}</span>)"
           R"(<a href="metrics">Metrics</a></header><main>)",
           kIcon, EXPORTER_VERSION);
  if (!statuses.empty()) AddSources(page, statuses, Address(query), now_seconds);
  page.Add("</main><footer>Idle is a floor: what is not measured counts as busy.</footer>");
  return fmt::format(
      R"(<!doctype html><html lang="en"><meta charset="utf-8">)"
      R"(<meta name="viewport" content="width=device-width,initial-scale=1">)"
      R"(<title>cluster_exporter</title><link rel="icon" href="{}"><style>{}</style><body>{}{})",
      kIcon, kStyle, kPatterns, page.html());
}

const std::string& StatusPagePolicy() {
  static const std::string policy = fmt::format(
      "default-src 'none'; style-src 'sha256-{}'; img-src data:; form-action 'self'; base-uri 'none'; "
      "frame-ancestors 'none'",
      HashOfStyle());
  return policy;
}

}  // namespace exporter::views
