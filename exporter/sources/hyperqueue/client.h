#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "io/deadline.h"
#include "sources/hyperqueue/connection.h"
#include "sources/hyperqueue/messages.h"

namespace exporter::hyperqueue {

// Asks one server questions over a lasting connection, which is opened again after a failure.
// All methods throw Error.
class Client {
 public:
  explicit Client(Access access) : access_(std::move(access)) {}

  // In order of id.
  std::vector<Worker> Workers(const Deadline& deadline);
  // Those that have tasks left or are open for more, in order of id.
  std::vector<JobInfo> ActiveJobs(const Deadline& deadline);
  std::optional<JobDetail> Detail(std::uint32_t job, const Deadline& deadline);

 private:
  std::string Call(const Request& request, const Deadline& deadline);

  Access access_;
  std::optional<Connection> connection_;
};

}  // namespace exporter::hyperqueue
