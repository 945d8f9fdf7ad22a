#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/deadline.h"

namespace exporter::host {

// Makes calls that may never return, on a thread that can be left behind. Reading the environment of a
// process waits for as long as that process hangs in a dead file system, and a user lookup may wait for LDAP.
class Errands {
 public:
  using Work = std::optional<std::string> (*)(const std::string& input);
  struct Outcome {
    bool finished = false;
    std::optional<std::string> result;
  };

  Errands();

  // One outcome for each input. A call that takes over a second costs only itself, and is not made again
  // until it has returned.
  std::vector<Outcome> Run(Work work, std::vector<std::string> inputs, const Deadline& deadline);

 private:
  struct Shared;
  struct Batch;
  static void Serve(const std::shared_ptr<Shared>& shared, const std::shared_ptr<Batch>& batch, int turn);

  std::shared_ptr<Shared> shared_;
};

}  // namespace exporter::host
