#include "views/page/widgets.h"

#include <algorithm>

#include "io/url.h"
#include "views/findings.h"

namespace exporter::views {
namespace {

// Longer names may break anywhere, so that no name can widen the page.
constexpr std::size_t kLongestUnbrokenName = 12;

struct Segment {
  std::string_view name;
  std::string_view title;
  double Bar::*share;
};

constexpr Segment kSegments[] = {
    {"used", "Used", &Bar::used},
    {"unmeasured", "Possibly used", &Bar::unmeasured},
    {"idle", "Allocated but idle", &Bar::idle},
    {"other", "Otherwise held", &Bar::otherwise_held},
    {"free", "Free", &Bar::free},
};

std::string_view ClassOf(const Column& column) {
  if (column.key == "idle") return "n idle";
  if (column.shown == Shown::kIfRoom) return column.numeric ? "n minor" : "minor";
  if (column.key == "capacity" || column.key == "used" || column.key == "idle_ratio") return "n minor";
  return column.numeric ? "n" : "name";
}

void AddHeader(Markup& page, const Table& table, const Column& column, const Address& address) {
  page.Add(R"(<th scope="col" class="{}")", ClassOf(column));
  if (!table.order) {
    page.Add(">{}", column.title);
    return;
  }
  const bool sorted = table.order->column == column.key;
  if (sorted) page.Add(R"( aria-sort="{}")", table.order->ascending ? "ascending" : "descending");
  const bool ascend = sorted ? !table.order->ascending : !column.numeric;
  const Address target =
      address.With("sort", fmt::format("{}.{}", table.key, column.key)).With("order", ascend ? "asc" : "");
  page.Add(R"(><a href="{}#{}">{}</a>)", target.Link(), table.key, column.title);
}

void AddRowName(Markup& page, const Row& row, std::string_view name, const Address& base) {
  if (row.node) {
    page.Add(R"(<a href="{}">{}</a>)",
             base.With("node", row.node->name).With("worker", row.node->worker).Link(), name);
  } else if (IsSafeLink(row.url)) {
    page.Add(R"(<a href="{}" rel="noreferrer">{}</a>)", row.url, name);
  } else {
    page.Add("{}", name);
  }
}

void AddRows(Markup& page, const Table& table, const std::vector<std::size_t>& columns, bool with_bars,
             const Address& base) {
  for (const Row& row : table.rows) {
    page.Add("<tr>");
    for (const std::size_t index : columns) {
      const Cell& cell = row.cells[index];
      const bool faint = cell.plain.empty() || cell.plain == "0";
      const Column& column = table.columns[index];
      const bool stays_whole = !column.numeric && cell.text.size() <= kLongestUnbrokenName;
      page.Add(R"(<td class="{}{}{}">)", ClassOf(column), faint && column.numeric ? " faint" : "",
               stays_whole ? " whole" : "");
      if (index == 0) {
        AddRowName(page, row, cell.text, base);
      } else {
        page.Add("{}", cell.text);
      }
    }
    if (with_bars) page.Add(R"(<td class="split">)");
    if (row.bar) AddBar(page, *row.bar);
  }
}

}  // namespace

void AddBar(Markup& page, const Bar& bar) {
  constexpr double kThinnest = 0.05;
  page.Add(R"(<svg class="bar" aria-hidden="true">)");
  double start = 0;
  for (const Segment& segment : kSegments) {
    const double percent = 100 * (bar.*segment.share);
    if (percent >= kThinnest) {
      page.Add(R"(<rect class="{}" x="{}%" width="{}%" height="100%"/>)", segment.name, start, percent);
    }
    start += percent;
  }
  page.Add("</svg>");
}

void AddBarLegend(Markup& page) {
  page.Add(R"(<ul class="legend">)");
  for (const Segment& segment : kSegments) {
    Bar whole;
    whole.*segment.share = 1;
    page.Add("<li>");
    AddBar(page, whole);
    page.Add("{}", segment.title);
  }
  page.Add("</ul>");
}

void AddTab(Markup& page, std::string_view title, const Address& target, bool current) {
  page.Add(R"(<a href="{}" aria-current="{}">{}</a>)", target.Link(), current ? "true" : "false", title);
}

void AddTable(Markup& page, const Table& table, const Address& address) {
  page.Add(R"(<section class="card" id="{}"><header><h2>{}</h2><span>{}</span></header>)", table.key,
           table.title, table.Extent());
  if (table.rows.empty()) {
    page.Add(R"(<p class="note">{}</p></section>)",
             address.Get("filter").empty() ? "Nothing to list." : "Nothing matches the filter.");
    return;
  }
  const std::vector<std::size_t> columns = table.VisibleColumns();
  const bool with_bars =
      std::any_of(table.rows.begin(), table.rows.end(), [](const Row& row) { return row.bar; });
  page.Add(R"(<div class="scroll"><table><thead><tr>)");
  for (const std::size_t index : columns) AddHeader(page, table, table.columns[index], address);
  if (with_bars) page.Add(R"(<td class="split">)");
  page.Add("<tbody>");
  AddRows(page, table, columns, with_bars, address.Base());
  page.Add("</table></div>");
  if (!table.note.empty()) page.Add(R"(<p class="note">{}</p>)", table.note);
  page.Add("</section>");
}

Order OrderOf(const Address& address, std::string_view table) {
  const std::string_view sort = address.Get("sort");
  const std::string prefix = fmt::format("{}.", table);
  if (!sort.starts_with(prefix)) return {};
  return {.column = std::string(sort.substr(prefix.size())), .ascending = address.Get("order") == "asc"};
}

void AddProblems(Markup& page, const SourceStatus& status) {
  for (const Finding& problem : ProblemsOf(status)) {
    const bool failed = problem.verdict == Verdict::kFailure;
    page.Add(R"(<p class="problem {}"><b>{}{}{}</b> {}<span>{}</span></p>)", failed ? "failure" : "warning",
             failed ? "Failed" : "Warning", problem.part.empty() ? "" : ": ", problem.part, problem.text,
             problem.cure);
  }
}

}  // namespace exporter::views
