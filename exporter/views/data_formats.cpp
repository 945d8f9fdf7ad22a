#include "views/data_formats.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "views/characters.h"
#include "views/findings.h"

namespace exporter::views {
namespace {

// Which source and worker a chapter is about.
std::vector<Fact> IdentityOf(const Chapter& chapter) {
  std::vector<Fact> identity = {{"cluster", chapter.status->cluster}, {"source", chapter.status->type}};
  if (chapter.node) {
    identity.push_back({"node", chapter.node->name});
    identity.push_back({"worker", chapter.node->worker});
  }
  return identity;
}

std::string JsonString(std::string_view text) {
  if (text.empty()) return "null";
  std::string escaped;
  for (const char character : text) {
    if (character == '"' || character == '\\') escaped += '\\';
    escaped += character;
  }
  return fmt::format("\"{}\"", Printable(escaped));
}

std::string JsonMember(std::string_view key, std::string_view value) {
  return fmt::format("\"{}\": {}", key, value);
}

// An item to a line, so that the output also suits grep and diff.
std::string JsonList(const std::vector<std::string>& items) {
  return items.empty() ? "[]" : fmt::format("[\n      {}\n    ]", fmt::join(items, ",\n      "));
}

std::string JsonTable(const Table& table) {
  std::vector<std::string> rows;
  for (const Row& row : table.rows) {
    std::vector<std::string> members;
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
      const Column& column = table.columns[index];
      const std::string& plain = row.cells[index].plain;
      members.push_back(JsonMember(column.key, column.numeric && !plain.empty() ? plain : JsonString(plain)));
    }
    rows.push_back(fmt::format("{{{}}}", fmt::join(members, ", ")));
  }
  return JsonMember(table.key, JsonList(rows));
}

std::string JsonChapter(const Chapter& chapter) {
  std::vector<std::string> problems;
  for (const Finding& problem : ProblemsOf(*chapter.status)) {
    problems.push_back(fmt::format(R"({{"failure": {}, "part": {}, "cause": {}, "cure": {}}})",
                                   problem.verdict == Verdict::kFailure, JsonString(problem.part),
                                   JsonString(problem.text), JsonString(problem.cure)));
  }
  std::vector<std::string> members;
  for (const Fact& fact : IdentityOf(chapter))
    members.push_back(JsonMember(fact.label, JsonString(fact.text)));
  members.push_back(JsonMember("up", chapter.status->Up() ? "true" : "false"));
  members.push_back(JsonMember("problems", JsonList(problems)));
  if (chapter.node) members.push_back(JsonTable(CoresTable(*chapter.node)));
  for (const Table& table : chapter.tables) members.push_back(JsonTable(table));
  return fmt::format("  {{\n    {}\n  }}", fmt::join(members, ",\n    "));
}

std::string CsvText(std::string_view name) {
  std::string text = Printable(name);
  // A spreadsheet would run such a cell as a formula.
  const std::size_t first = text.find_first_not_of(' ');
  if (first != std::string::npos && first == text.find_first_of("=+-@")) text.insert(0, "'");
  // In some locales a spreadsheet splits at semicolons.
  if (text.find_first_of(",;\"") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char character : text) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

std::string CsvHeader(const Chapter& chapter, const Table& table) {
  std::vector<std::string> keys;
  for (const Fact& fact : IdentityOf(chapter)) keys.emplace_back(fact.label);
  for (const Column& column : table.columns) keys.emplace_back(column.key);
  return fmt::format("{}\n", fmt::join(keys, ","));
}

std::string CsvLine(const Chapter& chapter, const Table& table, const Row& row) {
  std::vector<std::string> cells;
  for (const Fact& fact : IdentityOf(chapter)) cells.push_back(CsvText(fact.text));
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const std::string& plain = row.cells[index].plain;
    cells.push_back(table.columns[index].numeric ? plain : CsvText(plain));
  }
  return fmt::format("{}\n", fmt::join(cells, ","));
}

}  // namespace

std::string ReportAsJson(std::span<const Chapter> chapters) {
  std::vector<std::string> items;
  for (const Chapter& chapter : chapters) items.push_back(JsonChapter(chapter));
  return fmt::format("[\n{}\n]\n", fmt::join(items, ",\n"));
}

std::string ReportAsCsv(std::span<const Chapter> chapters) {
  constexpr std::size_t kAfterTotals = 1;
  std::string csv;
  for (const Chapter& chapter : chapters) {
    if (chapter.tables.empty()) continue;
    const Table table = chapter.node ? CoresTable(*chapter.node) : chapter.tables[kAfterTotals];
    if (csv.empty()) csv = CsvHeader(chapter, table);
    for (const Row& row : table.rows) csv += CsvLine(chapter, table, row);
  }
  return csv;
}

}  // namespace exporter::views
