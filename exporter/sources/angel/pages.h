#pragma once

// What the pages of an Angel master say. Each reader throws Error if the page is not the one expected.

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace exporter::angel {

// The numbers of a worker's group and of the worker.
using WorkerId = std::pair<int, int>;

// One run of a worker, in one YARN container.
struct Attempt {
  std::string name;  // WorkerAttempt_GROUP_WORKER_NUMBER
  WorkerId worker;
  int number = 0;
  std::string state;    // Only a group's page gives it.
  std::string log_url;  // Empty unless it has a container and the link is safe.
};

struct TaskRow {
  int number = 0;
  std::string state;
  int iteration = 0;  // Finished so far.
  int planned = 0;
  Attempt attempt;
};

struct ProgressPage {
  std::vector<TaskRow> tasks;  // In order, each once.
  int skipped = 0;
};

ProgressPage ReadProgressPage(std::string_view html);

// From the overview: whether there are no workers, or some that have not started.
bool HasNoWorkersYet(std::string_view html);

// From a list of worker groups: their numbers.
std::set<int> ReadGroupList(std::string_view html);

// From one group's page: each worker's newest attempt.
std::map<WorkerId, Attempt> ReadNewestAttempts(std::string_view html);

}  // namespace exporter::angel
