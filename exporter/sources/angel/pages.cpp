#include "sources/angel/pages.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>

#include "io/error.h"
#include "io/url.h"
#include "model/text.h"
#include "sources/angel/html_table.h"

namespace exporter::angel {
namespace {

// AMTaskState, in Angel's spelling. Any other word would be a label value of the job owner's choosing.
constexpr std::array<std::string_view, 8> kTaskStates = {"NEW",       "INITED",  "RUNNING", "WAITING",
                                                         "COMMITING", "SUCCESS", "FAILED",  "KILLED"};

// The `count` whole numbers that follow `prefix`, as in "WorkerAttempt_1_1_0" or "7/20".
template <std::size_t count>
std::optional<std::array<int, count>> Numbers(std::string_view text, std::string_view prefix = {},
                                              char separator = '_') {
  if (!text.starts_with(prefix)) return std::nullopt;
  const std::vector<std::string_view> pieces = Split(text.substr(prefix.size()), separator);
  if (pieces.size() != count) return std::nullopt;
  std::array<int, count> numbers{};
  for (std::size_t i = 0; i < count; ++i) {
    const char* end = pieces[i].data() + pieces[i].size();
    const std::from_chars_result result = std::from_chars(pieces[i].data(), end, numbers[i]);
    if (result.ec != std::errc() || result.ptr != end) return std::nullopt;
  }
  return numbers;
}

std::optional<Attempt> ReadAttempt(const std::string& name, const std::string& log_link) {
  const auto numbers = Numbers<3>(name, "WorkerAttempt_");
  if (!numbers) return std::nullopt;
  const auto [group, worker, number] = *numbers;
  return Attempt{.name = name,
                 .worker = {group, worker},
                 .number = number,
                 .log_url = IsSafeLink(log_link) ? log_link : ""};
}

std::optional<TaskRow> ReadTaskRow(const Row& row) {
  const auto number = Numbers<1>(row[0].text, "task_");
  const bool known_state =
      std::find(kTaskStates.begin(), kTaskStates.end(), row[1].text) != kTaskStates.end();
  const auto iterations = Numbers<2>(row[2].text, "", '/');
  std::optional<Attempt> attempt = ReadAttempt(row[3].text, row[3].link);
  if (!number || !known_state || !iterations || (*iterations)[0] < 0 || !attempt) return std::nullopt;
  return TaskRow{(*number)[0], Lower(row[1].text), (*iterations)[0], (*iterations)[1], std::move(*attempt)};
}

void RequireAllRows(bool readable) {
  if (!readable) throw Error(Reason::kParse, "the page has a row that cannot be read");
}

}  // namespace

ProgressPage ReadProgressPage(std::string_view html) {
  ProgressPage page;
  ReadJobTable(html, {"taskid", "state", "current iteration", "workerlog"}, [&page](const Row& row) {
    std::optional<TaskRow> task = ReadTaskRow(row);
    // Angel sorts them by number, so one out of order is a repeat.
    if (task && (page.tasks.empty() || task->number > page.tasks.back().number)) {
      page.tasks.push_back(std::move(*task));
    } else {
      ++page.skipped;
    }
  });
  return page;
}

bool HasNoWorkersYet(std::string_view html) {
  bool none_yet = false;
  ReadJobTable(html, {"module", "new", "running", "failed", "killed", "success"}, [&](const Row& row) {
    if (row[0].text != "workergroups") return;
    const auto is_zero = [](const Cell& cell) { return cell.text == "0"; };
    none_yet = ParseNumber(row[1].text) > 0 || std::all_of(row.begin() + 1, row.end(), is_zero);
  });
  return none_yet;
}

std::set<int> ReadGroupList(std::string_view html) {
  std::set<int> groups;
  bool readable = true;
  ReadJobTable(html, {"id", "state", "leader"}, [&](const Row& row) {
    const auto number = Numbers<1>(row[0].text, "WorkerGroup_");
    if (number) groups.insert((*number)[0]);
    readable = readable && number;
  });
  RequireAllRows(readable);
  return groups;
}

std::map<WorkerId, Attempt> ReadNewestAttempts(std::string_view html) {
  std::map<WorkerId, Attempt> newest;
  bool readable = true;
  const auto read = [&](const Row& row) {
    std::optional<Attempt> attempt = ReadAttempt(row[0].text, row[6].link);
    readable = readable && attempt;
    if (!attempt) return;
    attempt->state = Lower(row[1].text);
    Attempt& known = newest[attempt->worker];
    if (attempt->number >= known.number) known = std::move(*attempt);
  };
  ReadJobTable(html, {"id", "state", "node address", "start time", "end time", "elapsed time", "log"}, read);
  RequireAllRows(readable);
  return newest;
}

}  // namespace exporter::angel
