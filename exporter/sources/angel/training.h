#pragma once

#include <map>
#include <set>
#include <vector>

#include "model/snapshot.h"
#include "sources/angel/pages.h"

namespace exporter::angel {

// What one master's pages say together. The progress page alone is wrong about finished workers, whose
// tasks stay RUNNING, and about retried ones, where it can name a dead attempt.
struct Training {
  ProgressPage progress;
  std::set<int> finished_groups;
  std::map<WorkerId, Attempt> newest_attempts;

  // The groups whose own pages are needed for `newest_attempts`.
  std::vector<int> GroupsInDoubt() const;
  // Sets the job's tasks, their counts and its progress.
  void Describe(Job& job) const;
};

}  // namespace exporter::angel
