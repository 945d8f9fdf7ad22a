#pragma once

// Roles, as queues.

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/json.h"
#include "model/snapshot.h"
#include "sources/mesos/master_state.h"

namespace exporter::mesos {

class RoleTree {
 public:
  // Sums what the frameworks hold. /roles would add offers before 1.9, and revocable resources after.
  explicit RoleTree(const MasterState& state);

  // Takes the quota from an entry of /roles, and its total if our own sums fall short.
  void Add(const Json& record);

  std::vector<Queue> Queues() const;

 private:
  // Adds the role and its ancestors if they are new.
  Queue& Role(std::string_view path);

  std::map<std::string, Queue, std::less<>> roles_;
  bool sums_are_whole_ = true;  // They match the agents' totals, from which no ACL hides anything.
};

}  // namespace exporter::mesos
