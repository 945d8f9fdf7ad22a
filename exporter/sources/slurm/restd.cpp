#include "sources/slurm/restd.h"

#include <fmt/format.h>

#include "model/text.h"
#include "sources/failover.h"
#include "sources/slurm/fields.h"
#include "sources/slurm/token.h"

namespace exporter::slurm {
namespace {

constexpr const char* kAddressCure =
    "Check that slurmrestd runs there. Its usual port is 6820; 6817 to 6819 are Slurm's other daemons.";

std::vector<std::string> UrlsOf(const std::vector<RestdAddress>& addresses) {
  std::vector<std::string> urls;
  urls.reserve(addresses.size());
  for (const RestdAddress& address : addresses) urls.push_back(address.url);
  return urls;
}

// Slurm reports a failure as an empty list beside a list of errors. Empty if there is none.
std::string FirstComplaint(const Json& reply) {
  const Json::Range errors = reply["errors"].Items();
  if (errors.empty()) return {};
  std::string text(Trim((*errors.begin())["error"].StringOr()));
  CleanText(text);
  return text.empty() ? "Unspecified error" : text;
}

// Empty for an error page that is not Slurm's JSON.
std::string ComplaintIn(const HttpReply& reply) {
  try {
    return FirstComplaint(JsonDocument(reply.body).root());
  } catch (const Error&) {
    return {};
  }
}

// Slurm 25.11.0 answers a request without credentials with status 500 and a line of text.
bool IsUnauthorized(const HttpReply& reply) {
  return reply.status == 401 || reply.status == 511 || reply.body.starts_with("Authentication");
}

}  // namespace

Restd::Restd(std::vector<RestdAddress> addresses, HttpSettings http, Secret token)
    : addresses_(std::move(addresses)),
      http_(std::move(http), UrlsOf(addresses_)),
      token_(std::move(token)) {}

void Restd::Find(const Deadline& deadline, const std::function<void(const FetchList&)>& read) {
  try {
    TryEachAddress(address_, addresses_.size(), deadline, AnswersFirst,
                   [&](const Deadline& share) { FindVersion(share, read); });
  } catch (const Error& error) {
    if (error.reason() != Reason::kConnect && error.reason() != Reason::kParse) throw;
    throw Error(error.reason(), error.what(), kAddressCure);
  }
}

void Restd::FindVersion(const Deadline& deadline, const std::function<void(const FetchList&)>& read) {
  const auto is_served = [&] {
    try {
      read(Fetcher(deadline));
      return true;
    } catch (const HttpStatusError& error) {
      if (error.reply().status != 404) throw;
      return false;
    }
  };
  if (is_served()) return;
  const int tried = version_;
  for (version_ = kNewestVersion; version_ >= kOldestVersion; --version_) {
    if (version_ != tried && is_served()) return;
  }
  version_ = kNewestVersion;
  throw Error(Reason::kStatus,
              fmt::format("{}: HTTP status 404 for each of Slurm's API versions from v0.0.{} to v0.0.{}",
                          Where(), kOldestVersion, kNewestVersion),
              kAddressCure);
}

FetchList Restd::Fetcher(const Deadline& deadline) {
  return [this, deadline](const JsonList& list) { return Fetch(list, deadline); };
}

std::string Restd::Fetch(const JsonList& list, const Deadline& deadline) {
  const RestdAddress& address = addresses_[address_];
  const HttpRequest request{.url = fmt::format("{}/slurm/v0.0.{}/{}", address.url, version_, list.path),
                            .unix_socket = address.unix_socket};
  JsonDocument reply;
  try {
    reply = http_.GetJson(request, deadline, {list});
  } catch (const HttpStatusError& error) {
    const HttpReply& failed = error.reply();
    const std::string complaint = ComplaintIn(failed);
    if (failed.status == 404 || (complaint.empty() && !IsUnauthorized(failed))) throw;
    const std::string answer =
        fmt::format("HTTP status {}{}{}", failed.status, complaint.empty() ? "" : ", ", complaint);
    throw Refusal(list.path, answer, IsUnauthorized(failed));
  }
  if (const std::string complaint = FirstComplaint(reply.root()); !complaint.empty()) {
    throw Refusal(list.path, complaint, false);
  }
  if (!reply[list.path].IsArray()) {
    throw Error(Reason::kParse, fmt::format("{}: the reply has no list of {}", Where(), list.path));
  }
  return std::string(Either(reply["meta"]["slurm"], reply["meta"]["Slurm"])["release"].StringOr());
}

// Up to Slurm 24.05, a bad token and a stopped controller give the same reply.
Error Restd::Refusal(std::string_view list, const std::string& answer, bool unauthorized) const {
  const auto refusal = [&](Reason reason, std::string_view cause, const char* cure) {
    return Error(reason, fmt::format("{} gave no {} ({}): {}", Where(), list, answer, cause), cure);
  };
  if (const std::optional<double> expiry = TokenExpiry(token_.Read()); expiry && *expiry <= UnixSeconds()) {
    return refusal(Reason::kAuth, "the token has expired",
                   "Write a new one from `scontrol token` to `jwt.token_file`; no restart is needed.");
  }
  if (unauthorized) {
    return refusal(Reason::kAuth, "credentials are missing, wrong or expired",
                   "Set `jwt.user`, and `jwt.token_file` to a file with a token from `scontrol token`.");
  }
  return refusal(Reason::kStatus, "slurmctld is down, or refuses the token or its user",
                 "Check `scontrol ping`, that the token is valid and `jwt.user`'s, and that PrivateData "
                 "hides neither nodes nor partitions.");
}

std::string Restd::Where() const {
  const RestdAddress& address = addresses_[address_];
  return address.unix_socket.empty() ? address.url : "unix:" + address.unix_socket;
}

}  // namespace exporter::slurm
