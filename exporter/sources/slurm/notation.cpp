#include "sources/slurm/notation.h"

#include <cmath>
#include <string>
#include <vector>

#include "io/error.h"
#include "model/text.h"

namespace exporter::slurm {
namespace {

std::string_view Before(std::string_view text, std::string_view any_of) {
  return text.substr(0, text.find_first_of(any_of));
}

// Empty if the mark is not there.
std::string_view After(std::string_view text, std::string_view mark) {
  const std::size_t at = text.find(mark);
  return at == std::string_view::npos ? std::string_view() : text.substr(at + mark.size());
}

double Checked(std::optional<double> number, std::string_view text) {
  if (!number || *number < 0) throw Error(Reason::kParse, "unreadable quantity: " + std::string(text));
  return *number;
}

// `4`, or `1.50G` in powers of 1024. Without a suffix, the number counts in `plain_unit`.
std::optional<double> ParseScaled(std::string_view text, double plain_unit) {
  if (text.empty()) return std::nullopt;
  const std::size_t power = std::string_view("kmgtp").find(Lower(text.substr(text.size() - 1)));
  const bool has_suffix = power != std::string_view::npos;
  const std::optional<double> number = ParseNumber(text.substr(0, text.size() - (has_suffix ? 1 : 0)));
  if (!number) return std::nullopt;
  return *number * (has_suffix ? std::pow(1024.0, power + 1) : plain_unit);
}

// Commas inside brackets, as in `(IDX:0,2)`, separate nothing.
std::vector<std::string_view> SplitGresList(std::string_view list) {
  std::vector<std::string_view> entries;
  std::size_t start = 0;
  bool in_brackets = false;
  for (std::size_t at = 0; at <= list.size(); ++at) {
    if (at == list.size() || (list[at] == ',' && !in_brackets)) {
      if (at > start) entries.push_back(list.substr(start, at - start));
      start = at + 1;
    } else if (list[at] == '(' || list[at] == ')') {
      in_brackets = list[at] == '(';
    }
  }
  return entries;
}

// NAME[:TYPE][:no_consume][:COUNT][(DETAILS)]. A type may begin with a digit (`2080ti`), or be `(null)`.
double GresCount(std::string_view entry) {
  if (const std::string_view count = After(entry, "(CNT:"); !count.empty()) {
    return Checked(ParseScaled(Before(count, ")"), 1), entry);
  }
  while (entry.ends_with(')') && entry.find('(') != std::string_view::npos) {
    entry = entry.substr(0, entry.rfind('('));
  }
  const std::size_t last = entry.find_last_of(":=");
  if (last == std::string_view::npos) return 1;
  return Checked(ParseScaled(entry.substr(last + 1), 1).value_or(1), entry);
}

void AddGres(Resources& resources, std::string_view entry) {
  const std::string_view name = Before(entry, ":=(");
  if (name == "gpu") {
    resources.Add(Resource::kGpu, GresCount(entry));
  } else if (!name.empty() && name != "N/A") {
    resources.Add("gres/" + std::string(name), Unit::kInteger, GresCount(entry));
  }
}

// FIRST[-LAST[:STEP]]
double CountRange(std::string_view range) {
  const auto number_or = [range](std::string_view text, double fallback) {
    return text.empty() ? fallback : Checked(ParseNumber(text), range);
  };
  const double first = Checked(ParseNumber(Before(range, "-")), range);
  const double last = number_or(Before(After(range, "-"), ":"), first);
  const double step = number_or(After(range, ":"), 1);
  if (last < first || step < 1) throw Error(Reason::kParse, "unreadable range: " + std::string(range));
  return std::floor((last - first) / step) + 1;
}

}  // namespace

Resources ParseGres(std::string_view list) {
  Resources resources;
  for (const std::string_view entry : SplitGresList(list)) AddGres(resources, entry);
  return resources;
}

Resources ParseGresRequest(std::string_view list) {
  constexpr std::size_t kPrefixBytes = std::string_view("gres/").size();
  Resources resources;
  for (const std::string_view entry : SplitGresList(list)) {
    if (entry.starts_with("gres/") || entry.starts_with("gres:"))
      AddGres(resources, entry.substr(kPrefixBytes));
  }
  return resources;
}

std::optional<double> ParseTresMemory(std::string_view list) {
  for (const std::string_view entry : Split(list, ',')) {
    if (entry.starts_with("mem=")) return Checked(ParseScaled(After(entry, "="), kMebibyte), entry);
  }
  return std::nullopt;
}

double CountArrayTasks(std::string_view list) {
  double tasks = 0;
  for (const std::string_view range : Split(Before(list, "%"), ',')) {
    if (!range.ends_with("...")) tasks += CountRange(range);
  }
  return tasks;
}

}  // namespace exporter::slurm
