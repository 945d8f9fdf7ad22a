#pragma once

#include <string>
#include <vector>

#include "io/json_stream.h"
#include "model/snapshot.h"

namespace exporter::yarn {

// Reads `/scheduler`, one queue at a time: at 18 kB a queue, the tree can be the largest reply of all.
class QueueTree {
 public:
  std::vector<JsonList> Lists();
  // Takes the rest of the reply, and adds a Queue for each queue and partition. FIFO has none.
  void Finish(const Json& reply, Snapshot& snapshot);

 private:
  struct Branch {
    std::string name;
    std::vector<Queue> partitions;  // Without path and parent, which are known only at the end.
    std::vector<Branch> children;
    bool lost_child = false;
  };

  static void SumChildren(Branch& root);
  static void Flatten(Branch& branch, const std::string& parent, std::vector<Queue>& queues);

  std::vector<Branch> open_{1};  // From the root down to the queue being read.
  double skipped_ = 0;
};

// Before 3.4 an application's queue is the name as submitted, which may be a leaf's last part alone.
void ExpandQueueNames(Snapshot& snapshot);

}  // namespace exporter::yarn
