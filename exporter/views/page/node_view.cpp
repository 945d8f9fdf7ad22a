#include "views/page/node_view.h"

#include <algorithm>
#include <array>

#include "io/url.h"
#include "views/findings.h"
#include "views/node.h"
#include "views/page/widgets.h"
#include "views/quantity.h"
#include "views/rankings.h"

namespace exporter::views {
namespace {

constexpr std::size_t kAllocationRows = 200;

void AddCoreTile(Markup& page, const Tile& tile) {
  constexpr std::array kHolds = {"held", "free", "unknown"};
  constexpr std::array kLoads = {"", " low", " medium", " high"};
  const Core& core = *tile.core;
  page.Add(R"(<li class="{}{}")", kHolds[static_cast<std::size_t>(tile.hold)],
           kLoads[static_cast<std::size_t>(tile.load)]);
  if (!core.holders.empty()) page.Add(R"( title="Held by {}")", NamesOf(core.holders));
  page.Add(R"(><i>{}</i><b>{}</b><svg><rect width="{}%" height="100%"/></svg>)", std::to_string(core.number),
           FormatPercent(core.utilization), 100 * std::clamp(core.utilization.value_or(0), 0.0, 1.0));
}

void AddGrid(Markup& page, const CoreGrid& grid, const Address& address) {
  page.Add(R"(<section class="card" id="cores"><header><h2>{}</h2><nav class="tabs" aria-label="View">)",
           grid.title);
  AddTab(page, "Worker", address.With("view", "worker"), grid.view == GridView::kWorker);
  AddTab(page, "Node", address.With("view", "node"), grid.view == GridView::kNode);
  page.Add(R"(</nav></header><ol class="cores">)");
  for (const Tile& tile : grid.tiles) AddCoreTile(page, tile);
  page.Add(R"(</ol><p class="note">A solid frame is a held core and a dashed one a free core. )"
           R"(One with no frame is not this worker’s, or its holder is not known. )"
           R"(Green is a load of up to 50%, yellow up to 70%.</p></section>)");
}

void AddNode(Markup& page, const SourceStatus& status, const Node& node, Resource resource,
             const Address& address) {
  page.Add(R"(<section class="card node"><header><h2>{}</h2><span>as {} sees it)", node.name,
           LabelOf(status));
  if (IsSafeLink(node.url)) page.Add(R"( · <a href="{}" rel="noreferrer">its own page</a>)", node.url);
  page.Add(R"(</span></header><dl class="facts">)");
  for (const Fact& fact : FactsOf(node)) page.Add("<div><dt>{}<dd>{}</div>", fact.label, fact.text);
  page.Add("</dl>");
  if (node.cores.empty()) page.Add(R"(<p class="note">{}</p>)", kNoCoresNote);
  page.Add("</section>");

  AddDevices(page, node, address);
  const Table allocations = AllocationsTable(
      node, {.resource = resource, .top = kAllocationRows, .order = OrderOf(address, "allocations")});
  if (!allocations.rows.empty()) AddTable(page, allocations, address);
}

const Node* FindNode(const Snapshot& snapshot, const Address& address) {
  const std::string_view name = address.Get("node");
  const std::string_view worker = address.Get("worker");
  const auto found = std::find_if(snapshot.nodes.begin(), snapshot.nodes.end(), [&](const Node& node) {
    return node.name == name && (worker.empty() || node.worker == worker);
  });
  return found == snapshot.nodes.end() ? nullptr : &*found;
}

}  // namespace

void AddDevices(Markup& page, const Node& node, const Address& address) {
  std::optional<GridView> view;
  if (address.Get("view") == "worker") view = GridView::kWorker;
  if (address.Get("view") == "node") view = GridView::kNode;
  if (!node.cores.empty()) AddGrid(page, GridOf(node, view), address);
  if (!node.gpus.empty()) AddTable(page, GpusTable(node), address);
}

void AddNodeView(Markup& page, std::span<const SourceStatus> statuses, const SourceStatus& chosen,
                 Resource resource, const Address& address) {
  page.Add(R"(<p class="back"><a href="{}">← All nodes</a></p>)", address.Base().With("by", "node").Link());
  const Node* node = FindNode(*chosen.snapshot, address);
  if (!node) {
    page.Add(R"(<p class="problem warning">{} has no node “{}” now.</p>)", LabelOf(chosen),
             address.Get("node"));
    return;
  }

  AddNode(page, chosen, *node, resource, address);
  if (!node->cores.empty()) return;

  for (const SourceStatus& status : statuses) {
    if (&status == &chosen || !status.snapshot || !status.snapshot->single_host) continue;
    for (const Node& host : status.snapshot->nodes) {
      if (IsCalled(host, node->name) || IsCalled(*node, host.name)) {
        AddNode(page, status, host, resource, address);
      }
    }
  }
}

}  // namespace exporter::views
