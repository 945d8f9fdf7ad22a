#pragma once

#include <functional>
#include <vector>

#include "metrics/series_writer.h"
#include "model/status.h"

namespace exporter {

template <typename Item>
struct Subject {
  const Item* item;
  Labels labels;
};

// Things that series are written about, each with its identifying labels, escaped once for all families.
struct Subjects {
  std::vector<Subject<SourceStatus>> health;
  std::vector<Subject<Snapshot>> snapshots;
  std::vector<Subject<Totals>> totals;
  std::vector<Subject<Node>> nodes;
  std::vector<Subject<Machine>> machines;
  std::vector<Subject<Core>> cores;
  std::vector<Subject<Gpu>> gpus;
  std::vector<Subject<Queue>> queues;
  std::vector<Subject<User>> users;
  std::vector<Subject<Job>> jobs;
  std::vector<Subject<Allocation>> allocations;
  std::vector<Subject<Task>> tasks;
};

// Hands over all of a snapshot's subjects, some at a time.
void ForEachBatch(const Snapshot& snapshot, const std::function<void(const Subjects&)>& write);

}  // namespace exporter
