#pragma once

#include <vector>

#include "metrics/series_writer.h"
#include "model/status.h"

namespace exporter {

template <typename Item>
struct Subject {
  const Item* item;
  Labels labels;
};

// Everything that series are written about, each with its identifying labels, escaped once for all families.
struct Subjects {
  static Subjects OfHealth(const SourceStatus& status);
  static Subjects OfSnapshot(const Snapshot& snapshot);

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

}  // namespace exporter
