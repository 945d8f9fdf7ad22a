#include "sources/angel/training.h"

#include <algorithm>
#include <string>

#include "io/url.h"

namespace exporter::angel {
namespace {

// As written in the link, which is how YARN writes the node's name; Url has it in lower case.
std::string HostAsWritten(const std::string& link) {
  const std::optional<Url> url = ParseUrl(link);
  return url ? link.substr(link.find("//") + 2, url->host.size()) : "";
}

bool IsFinal(std::string_view state) { return state == "success" || state == "failed" || state == "killed"; }

Task ToTask(const TaskRow& row, const Training& training, const std::string& application_id) {
  const auto newest = training.newest_attempts.find(row.attempt.worker);
  const Attempt& attempt = newest == training.newest_attempts.end() ? row.attempt : newest->second;
  const std::string worker_state =
      training.finished_groups.contains(attempt.worker.first) ? "success" : attempt.state;

  Task task;
  task.id = "task_" + std::to_string(row.number);
  task.state = IsFinal(worker_state) ? worker_state : row.state;
  task.progress.Edit() = {.attempt = attempt.name, .log_url = attempt.log_url};
  task.node = HostAsWritten(attempt.log_url);
  if (!IsFinal(worker_state) && !task.node.empty()) task.allocation = application_id;
  return task;
}

}  // namespace

std::vector<int> Training::GroupsInDoubt() const {
  std::set<int> groups;
  std::map<int, int> first_workers;
  for (const TaskRow& task : progress.tasks) {
    const auto [group, worker] = task.attempt.worker;
    // One of several workers may have finished while its group runs on.
    const bool shares_group = first_workers.try_emplace(group, worker).first->second != worker;
    if (shares_group || task.attempt.number != 0) groups.insert(group);
  }
  return {groups.begin(), groups.end()};
}

void Training::Describe(Job& job) const {
  const std::vector<TaskRow>& rows = progress.tasks;
  if (rows.empty()) return;
  const double planned = rows.front().planned;
  if (planned > 0) job.iterations_planned = planned;
  // From 3.2.0 tasks never report an iteration, and a constant 0 would look like a stall.
  const bool reports =
      std::any_of(rows.begin(), rows.end(), [](const TaskRow& row) { return row.iteration > 0; });

  const bool whole = progress.skipped == 0;
  double done = 0;
  job.tasks.reserve(rows.size());
  for (const TaskRow& row : rows) {
    Task& task = job.tasks.emplace_back(ToTask(row, *this, job.id));
    if (reports) task.progress.Edit().iteration = row.iteration;
    if (whole) job.task_states.Add(task.state);
    done += std::min<double>(row.iteration, planned);
  }
  if (reports && planned > 0 && whole) {
    job.progress = done / (planned * static_cast<double>(rows.size()));
  }
}

}  // namespace exporter::angel
