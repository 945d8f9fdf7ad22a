#pragma once

// Talks to whichever of the masters leads.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/http.h"
#include "settings/section.h"
#include "sources/mesos/master_state.h"

namespace exporter::mesos {

class Masters {
 public:
  explicit Masters(const Section& settings);

  // Call at the start of each poll: finds the leader and reads its /state.
  MasterState ReadState(const Deadline& deadline);

  // From the master that gave the state, because /metrics/snapshot is never redirected.
  JsonDocument Get(std::string_view path, const Deadline& deadline, std::vector<JsonList> lists = {});
  const std::string& leader_url() const { return leader_url_; }

 private:
  MasterState FollowToLeader(const std::string& url, const Deadline& first_answer, const Deadline& deadline);

  std::vector<std::string> urls_;
  HttpClient http_;
  std::string leader_url_;
  std::size_t first_ = 0;      // Which of `urls_` to start with.
  bool first_worked_ = false;  // It led to the leader at the last poll.
};

}  // namespace exporter::mesos
