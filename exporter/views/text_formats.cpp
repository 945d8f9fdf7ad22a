#include "views/text_formats.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "views/quantity.h"

namespace exporter::views {
namespace {

constexpr std::size_t kMeterCells = 8;
constexpr std::size_t kMeterWidth = 22;  // With its number, its mark, its percentage and a gap.
constexpr std::size_t kPipedGridWidth = 4 * kMeterWidth;

Ink InkFor(Load load) {
  constexpr std::array kInks = {Ink::kDim, Ink::kGreen, Ink::kYellow, Ink::kRed};
  return kInks[static_cast<std::size_t>(load)];
}

// The mark tells held from free where there is no colour.
std::string MeterText(const Tile& tile) {
  constexpr std::array kMarks = {'*', '.', ' '};
  const double load = std::clamp(tile.core->utilization.value_or(0), 0.0, 1.0);
  const auto filled = static_cast<std::size_t>(std::lround(load * kMeterCells));
  std::string meter;
  for (std::size_t cell = 0; cell < kMeterCells; ++cell) meter += cell < filled ? "█" : "░";
  return fmt::format("{:>4}{} {} {:>4}", tile.core->number, kMarks[static_cast<std::size_t>(tile.hold)],
                     meter, FormatPercent(tile.core->utilization));
}

// Filled column by column, as HyperQueue's is.
std::string GridText(const CoreGrid& grid, const Terminal& terminal) {
  if (grid.tiles.empty()) return terminal.Wrap(kNoCoresNote, 0, Ink::kDim);
  const std::size_t columns =
      std::max<std::size_t>(1, terminal.width.value_or(kPipedGridWidth) / kMeterWidth);
  const std::size_t rows = (grid.tiles.size() + columns - 1) / columns;
  std::string text = terminal.Wrap(grid.title, 0, Ink::kBold);
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t index = row; index < grid.tiles.size(); index += rows) {
      const Tile& tile = grid.tiles[index];
      text += (index == row ? "" : "   ") + terminal.Paint(MeterText(tile), InkFor(tile.load));
    }
    text += '\n';
  }
  return text + terminal.Wrap("* held, . free, unmarked: not this worker's or not known", 0, Ink::kDim);
}

std::string FactsText(const Node& node, const Terminal& terminal) {
  constexpr std::size_t kLabelWidth = 11;
  std::string text;
  for (const Fact& fact : FactsOf(node)) {
    text += terminal.Paint(fmt::format("{:<{}}", fact.label, kLabelWidth), Ink::kDim);
    text += terminal.Wrap(fact.text, kLabelWidth);
  }
  return text;
}

std::string TableText(const Table& table, const Terminal& terminal) {
  std::string text = "\n";
  if (!table.title.empty()) {
    const std::string extent = table.Extent();
    text += terminal.Wrap(table.title + (extent.empty() ? "" : " (" + extent + ")"), 0, Ink::kBold);
  }
  text += table.rows.empty() ? terminal.Wrap("Nothing to list.", 0, Ink::kDim) : terminal.Draw(table);
  if (!table.note.empty()) text += terminal.Wrap(table.note, 0, Ink::kDim);
  return text;
}

std::string ChapterHeading(const Chapter& chapter) {
  const std::string label = LabelOf(*chapter.status);
  if (chapter.node) return fmt::format("{}: node {}", label, chapter.node->name);
  return fmt::format("{}: {}", label, chapter.tables.empty() ? "down" : Summary(*chapter.status->snapshot));
}

std::string ChapterText(const Chapter& chapter, const Terminal& terminal) {
  std::string text = terminal.Wrap(ChapterHeading(chapter), 0, Ink::kBold);
  for (const Finding& problem : ProblemsOf(*chapter.status)) text += FindingAsText({}, problem, terminal);
  if (chapter.status->snapshot && chapter.status->snapshot->jobs_only)
    return text + terminal.Wrap(kJobsOnlyNote, 0, Ink::kDim);
  if (chapter.node) text += FactsText(*chapter.node, terminal) + '\n' + GridText(*chapter.grid, terminal);
  // Most nodes have no GPUs and some schedulers no users, which needs no saying; an empty ranking that
  // comes first is the answer to the question, and does.
  for (std::size_t index = 0; index < chapter.tables.size(); ++index) {
    const Table& table = chapter.tables[index];
    if (!table.rows.empty() || (!chapter.node && index == 1)) text += TableText(table, terminal);
  }
  return text;
}

std::string Sentence(std::string text) {
  if (!text.empty() && text.back() != '.' && text.back() != '?') text += '.';
  return text;
}

}  // namespace

std::string ReportAsText(std::span<const Chapter> chapters, const Terminal& terminal) {
  std::string text;
  for (const Chapter& chapter : chapters) text += (text.empty() ? "" : "\n") + ChapterText(chapter, terminal);
  return text;
}

std::string FindingAsText(std::string_view subject, const Finding& finding, const Terminal& terminal) {
  struct Stamp {
    std::string_view word;
    Ink ink;
  };
  constexpr Stamp kStamps[] = {{"ok    ", Ink::kGreen}, {"warn  ", Ink::kYellow}, {"FAIL  ", Ink::kRed}};
  const Stamp& stamp = kStamps[static_cast<std::size_t>(finding.verdict)];

  std::string text(subject);
  if (!finding.part.empty()) text += (text.empty() ? "" : " ") + finding.part;
  if (!text.empty()) text += ": ";
  text += finding.cure.empty() ? finding.text : Sentence(finding.text) + " Fix: " + Sentence(finding.cure);
  return terminal.Paint(stamp.word, stamp.ink) + terminal.Wrap(text, stamp.word.size());
}

}  // namespace exporter::views
