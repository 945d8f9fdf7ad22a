#pragma once

// Roles, as queues.

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "io/json.h"
#include "model/snapshot.h"
#include "sources/mesos/frameworks.h"

namespace exporter::mesos {

class RoleTree {
 public:
  // Sums what the frameworks hold. /roles would add offers before 1.9, and revocable resources after.
  explicit RoleTree(const std::vector<Framework>& frameworks);

  // Takes the quota from an entry of /roles, and with `frameworks_hidden` also its better total.
  void Add(const Json& record, bool frameworks_hidden);

  std::vector<Queue> Queues() const;

 private:
  // Adds the role and its ancestors if they are new.
  Queue& Role(std::string_view path);

  std::map<std::string, Queue, std::less<>> roles_;
};

}  // namespace exporter::mesos
