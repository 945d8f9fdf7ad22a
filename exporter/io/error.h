#pragma once

#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>
#include <string_view>

#include "model/snapshot.h"

namespace exporter {

// The `reason` label of `cluster_source_poll_errors_total`.
enum class Reason : std::uint8_t {
  kConnect,
  kTimeout,
  kTls,
  kAuth,
  kStatus,
  kStandby,
  kParse,
  kLimit,
  kRead,
  kOther
};
std::string_view NameOf(Reason reason);

// A failure to read the outside world. The message names the address and the cause. It holds no secret,
// and nothing that changes from poll to poll (such as elapsed time), because a repeat is not logged.
class Error : public std::runtime_error {
 public:
  // Without a `cure`, the usual one for the reason is given.
  Error(Reason reason, const std::string& message, std::string cure = {});
  Reason reason() const { return reason_; }
  const std::string& cure() const { return cure_; }

 private:
  Reason reason_;
  std::string cure_;
};

Reason ReasonOf(const std::exception& error);
Problem ProblemOf(const std::exception& error);

}  // namespace exporter
