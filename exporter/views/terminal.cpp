#include "views/terminal.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "model/text.h"
#include "views/characters.h"

namespace exporter::views {
namespace {

constexpr std::size_t kColumnGap = 2;
constexpr std::size_t kComfortableNameWidth = 16;
constexpr std::size_t kLeastNameWidth = 5;

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

struct Slot {
  const Column* column = nullptr;
  std::size_t index = 0;
  std::size_t width = 0;
};

std::vector<Slot> NaturalSlots(const Table& table) {
  std::vector<Slot> slots;
  for (const std::size_t index : table.VisibleColumns()) {
    Slot& slot = slots.emplace_back(Slot{&table.columns[index], index, table.columns[index].title.size()});
    for (const Row& row : table.rows) {
      slot.width = std::max(slot.width, DisplayWidth(Printable(row.cells[index].text)));
    }
  }
  return slots;
}

// The width of a line in which no name is wider than `name_width`. Numbers are never cut.
std::size_t LineWidth(const std::vector<Slot>& slots, std::size_t name_width) {
  std::size_t width = 0;
  for (const Slot& slot : slots) {
    width +=
        (width > 0 ? kColumnGap : 0) + (slot.column->numeric ? slot.width : std::min(slot.width, name_width));
  }
  return width;
}

void Fit(std::vector<Slot>& slots, std::size_t width) {
  for (std::size_t index = slots.size(); index-- > 0 && LineWidth(slots, kComfortableNameWidth) > width;) {
    if (slots[index].column->shown == Shown::kIfRoom) slots.erase(slots.begin() + static_cast<long>(index));
  }
  // On a very narrow terminal more must go; the name and what is idle stay.
  for (std::size_t index = slots.size(); index-- > 1 && LineWidth(slots, kLeastNameWidth) > width;) {
    if (slots[index].column->key != "idle") slots.erase(slots.begin() + static_cast<long>(index));
  }
  std::size_t name_width = width;
  while (name_width > kLeastNameWidth && LineWidth(slots, name_width) > width) --name_width;
  for (Slot& slot : slots) {
    if (!slot.column->numeric) slot.width = std::min(slot.width, name_width);
  }
}

void AppendCell(std::string& line, const Terminal& terminal, const Slot& slot, std::string_view text,
                Ink ink) {
  const std::string shown = Shorten(Printable(text), slot.width);
  const std::string padding(slot.width - DisplayWidth(shown), ' ');
  line += slot.column->numeric ? padding + terminal.Paint(shown, ink) : terminal.Paint(shown, ink) + padding;
  line.append(kColumnGap, ' ');
}

void EndLine(std::string& text) {
  text.erase(text.find_last_not_of(' ') + 1);
  text += '\n';
}

Ink InkOf(const Column& column, const Cell& cell) {
  if (cell.plain.empty()) return Ink::kDim;
  return column.key == "idle" && cell.plain != "0" ? Ink::kYellow : Ink::kPlain;
}

}  // namespace

Terminal Terminal::OfStandardOutput() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0) return {};
  const double columns = ParseNumber(Environment("COLUMNS")).value_or(size.ws_col);
  return {.width = columns >= 1 && columns <= 10'000 ? static_cast<std::size_t>(columns) : 80,
          .colour = Environment("NO_COLOR").empty() && Environment("TERM") != "dumb"};
}

std::string Terminal::Paint(std::string_view text, Ink ink) const {
  if (!colour || ink == Ink::kPlain || text.empty()) return Printable(text);
  return fmt::format("\x1b[{}m{}\x1b[0m", static_cast<int>(ink), Printable(text));
}

std::string Terminal::Wrap(std::string_view text, std::size_t indent, Ink ink) const {
  if (!width) return Paint(text, ink) + '\n';
  const std::string printable = Printable(text);
  std::string lines;
  std::string line;
  for (const std::string_view word : Split(printable, ' ')) {
    if (!line.empty() && indent + DisplayWidth(line) + 1 + DisplayWidth(word) > *width) {
      lines += Paint(line, ink) + '\n' + std::string(indent, ' ');
      line.clear();
    }
    line.append(line.empty() ? "" : " ").append(word);
  }
  return lines + Paint(line, ink) + '\n';
}

std::string Terminal::Draw(const Table& table) const {
  std::vector<Slot> slots = NaturalSlots(table);
  if (width) Fit(slots, *width);
  std::string text;
  for (const Slot& slot : slots) AppendCell(text, *this, slot, slot.column->title, Ink::kDim);
  EndLine(text);
  for (const Row& row : table.rows) {
    for (const Slot& slot : slots) {
      const Cell& cell = row.cells[slot.index];
      AppendCell(text, *this, slot, cell.text, InkOf(*slot.column, cell));
    }
    EndLine(text);
  }
  return text;
}

}  // namespace exporter::views
