#include "views/page/overview.h"

#include <algorithm>

#include "views/page/node_view.h"
#include "views/page/widgets.h"
#include "views/rankings.h"

namespace exporter::views {
namespace {

// Sorting and filtering happen here, over every record, so the page's size does not grow with the cluster's.
constexpr std::size_t kOverviewRows = 10;
constexpr std::size_t kFocusRows = 200;

void AddResourceTile(Markup& page, const Table& totals, const Row& row, Resource chosen,
                     const Address& address) {
  const auto cell = [&](std::string_view column) -> const Cell& { return totals.At(row, column); };
  const std::string& resource = cell("resource").plain;
  page.Add(R"(<a class="card tile" href="{}" aria-current="{}"><h2>{}</h2>)",
           address.With("resource", resource).Link(), resource == NameOf(chosen) ? "true" : "false",
           cell("resource").text);
  if (!cell("idle").plain.empty()) {
    page.Add(R"(<p><strong class="idle">{}</strong> idle</p>)", cell("idle").text);
  } else {
    page.Add("<p><strong>{}</strong> allocated</p>", cell("allocated").text);
  }
  AddBar(page, row.bar.value_or(Bar{}));
  page.Add("<dl>");
  for (const Column& column : totals.columns) {
    if (!column.numeric || column.key == "idle") continue;
    page.Add("<div><dt>{}<dd>{}</div>", column.title, cell(column.key).text);
  }
  page.Add("</dl></a>");
}

// Resources that can be ranked get a tile each. Returns the table of the others.
Table AddResourceTiles(Markup& page, Table totals, Resource chosen, const Address& address) {
  const auto has_tile = [&](const Row& row) {
    return ResourceNamed(totals.At(row, "resource").plain).has_value();
  };
  page.Add(R"(<div class="tiles">)");
  for (const Row& row : totals.rows) {
    if (has_tile(row)) AddResourceTile(page, totals, row, chosen, address);
  }
  page.Add("</div>");
  AddBarLegend(page);

  std::erase_if(totals.rows, has_tile);
  totals.title = "Other resources";
  totals.left_out = totals.rows.size() - std::min(totals.rows.size(), kOverviewRows);
  totals.rows.resize(totals.rows.size() - totals.left_out);
  return totals;
}

void AddToolbar(Markup& page, const Snapshot& snapshot, std::optional<Grouping> focus,
                const Address& address) {
  const Address unsorted = address.Base().With("filter", address.Get("filter"));
  page.Add(R"(<div class="toolbar"><nav class="tabs" aria-label="Tables">)");
  AddTab(page, "Overview", unsorted, !focus);
  for (const Grouping grouping : kGroupings) {
    AddTab(page, HeadingFor(grouping, snapshot), unsorted.With("by", WordFor(grouping)), focus == grouping);
  }
  page.Add(R"(</nav><form role="search">)");
  for (const auto& [key, value] : address.parameters()) {
    if (key != "filter") page.Add(R"(<input type="hidden" name="{}" value="{}">)", key, value);
  }
  page.Add(R"(<input type="search" name="filter" value="{}" aria-label="Filter" )"
           R"(placeholder="Job, user, queue or node"><button>Filter</button></form></div>)",
           address.Get("filter"));
}

Table RankingFor(const Snapshot& snapshot, Grouping grouping, Resource resource, std::size_t rows,
                 const Address& address) {
  return RankingTable(snapshot, grouping,
                      {.resource = resource,
                       .top = rows,
                       .filter = std::string(address.Get("filter")),
                       .order = OrderOf(address, std::string(WordFor(grouping)) + "s")});
}

}  // namespace

void AddOverview(Markup& page, const Snapshot& snapshot, Resource resource, const Address& address) {
  if (snapshot.jobs_only) {
    page.Add("<p>{}</p>", kJobsOnlyNote);
    return;
  }
  std::optional<Grouping> focus;
  for (const Grouping grouping : kGroupings) {
    if (address.Get("by") == WordFor(grouping)) focus = grouping;
  }
  const Table other_resources = AddResourceTiles(page, TotalsTable(snapshot), resource, address);
  AddToolbar(page, snapshot, focus, address);
  if (focus) {
    AddTable(page, RankingFor(snapshot, *focus, resource, kFocusRows, address), address);
    return;
  }

  page.Add(R"(<div class="tables">)");
  for (const Grouping grouping : kUsualGroupings) {
    const Table table = RankingFor(snapshot, grouping, resource, kOverviewRows, address);
    // Some schedulers have no users.
    if (grouping != Grouping::kUser || !table.rows.empty()) AddTable(page, table, address);
  }
  if (!other_resources.rows.empty()) AddTable(page, other_resources, address);
  page.Add("</div>");
  if (snapshot.single_host && !snapshot.nodes.empty()) AddDevices(page, snapshot.nodes.front(), address);
}

}  // namespace exporter::views
