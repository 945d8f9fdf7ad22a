#include "io/error.h"

#include <array>

namespace exporter {
namespace {

struct ReasonText {
  std::string_view name;
  std::string_view usual_cure;
};

const ReasonText& TextOf(Reason reason) {
  static constexpr std::array<ReasonText, 10> kTexts = {{
      {"connect", "Check the host and port, and that the service is running."},
      {"timeout", "Check that the service is responsive and not firewalled, or raise `timeout`."},
      {"tls", "Check `tls_config`, and that the address is meant for https."},
      {"auth", "Give valid credentials: `basic_auth`, `authorization` or `kerberos`."},
      {"status", "Check the port, and that the source's `type` is the scheduler at that address."},
      {"standby", "List every master or ResourceManager under `urls`, and check that one is active."},
      {"parse", "Check the port, and that the source's `type` is the scheduler at that address."},
      {"limit", "Check that the address is the scheduler's; docs/security.md lists the limits."},
      {"read", "Check that the path exists and that the exporter's user may read it."},
      {"other", ""},
  }};
  return kTexts[static_cast<std::size_t>(reason)];
}

}  // namespace

std::string_view NameOf(Reason reason) { return TextOf(reason).name; }

Error::Error(Reason reason, const std::string& message, std::string cure)
    : std::runtime_error(message),
      reason_(reason),
      cure_(cure.empty() ? std::string(TextOf(reason).usual_cure) : std::move(cure)) {}

Reason ReasonOf(const std::exception& error) {
  const auto* known = dynamic_cast<const Error*>(&error);
  return known != nullptr ? known->reason() : Reason::kOther;
}

Problem ProblemOf(const std::exception& error) {
  const auto* known = dynamic_cast<const Error*>(&error);
  return {error.what(), known != nullptr ? known->cure() : ""};
}

}  // namespace exporter
