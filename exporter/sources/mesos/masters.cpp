#include "sources/mesos/masters.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "io/url.h"
#include "settings/client.h"
#include "sources/failover.h"

namespace exporter::mesos {
namespace {

constexpr int kMasterPort = 5050;
constexpr int kMaxRedirects = 3;
constexpr std::string_view kStatePath = "/state";

// The master that a standby points to, as `//host:port/state`: the scheme is left to the client.
std::optional<std::string> RedirectTarget(const HttpReply& reply) {
  if (reply.status != 307) return std::nullopt;
  const std::string scheme =
      reply.location.starts_with("//") ? reply.url.substr(0, reply.url.find("//")) : "";
  const std::optional<Url> target = ParseUrl(scheme + reply.location);
  if (!target || target->has_user_info || !target->path.ends_with(kStatePath)) return std::nullopt;
  return target->Origin() + target->path.substr(0, target->path.size() - kStatePath.size());
}

bool SaysNoLeader(const HttpReply& reply) {
  return reply.status == 503 && reply.body.starts_with("No leader elected");
}

// Masters that are down or stand by say least about what to mend.
int RankOfFailure(Reason reason) {
  if (reason == Reason::kConnect) return 0;
  return reason == Reason::kStandby ? 1 : 2;
}

}  // namespace

Masters::Masters(const Section& settings)
    : urls_(ReadUrls(settings, "urls", kMasterPort)), http_(ReadHttpSettings(settings), urls_) {}

MasterState Masters::ReadState(const Deadline& deadline) {
  std::optional<MasterState> state;
  TryEachAddress(first_, urls_.size(), deadline, RankOfFailure, [&](const Deadline& share) {
    // A large state takes the leader a while, so only a master in doubt has to share the time.
    const bool trusted = std::exchange(first_worked_, false);
    state = FollowToLeader(urls_[first_], trusted ? deadline : share, deadline);
  });
  if (const auto named = std::ranges::find(urls_, leader_url_); named != urls_.end()) {
    first_ = static_cast<std::size_t>(named - urls_.begin());
  }
  first_worked_ = true;
  return std::move(state).value();
}

JsonDocument Masters::Get(std::string_view path, const Deadline& deadline, std::vector<JsonList> lists) {
  return http_.GetJson({.url = leader_url_ + std::string(path)}, deadline, std::move(lists));
}

MasterState Masters::FollowToLeader(const std::string& url, const Deadline& first_answer,
                                    const Deadline& deadline) {
  leader_url_ = url;
  for (int redirects = 0; redirects <= kMaxRedirects; ++redirects) {
    try {
      MasterStateReader reader;
      const JsonDocument rest = Get(kStatePath, redirects == 0 ? first_answer : deadline, reader.Lists());
      return std::move(reader).Finish(rest, leader_url_);
    } catch (const HttpStatusError& error) {
      if (SaysNoLeader(error.reply())) {
        throw Error(Reason::kStandby, leader_url_ + " says that no leader is elected",
                    "Check that a quorum of masters is up and reaches ZooKeeper.");
      }
      if (error.reason() == Reason::kAuth && !http_.IsNamed(leader_url_)) {
        throw Error(Reason::kAuth, "the leader, " + leader_url_ + ", wants credentials and is not in `urls`",
                    "Add it to `urls` under this name: credentials go only to the masters listed there.");
      }
      std::optional<std::string> target = RedirectTarget(error.reply());
      if (!target) throw;
      leader_url_ = std::move(*target);
    }
  }
  throw Error(Reason::kStandby, url + " and the masters it names keep redirecting",
              "Check that each master's --hostname leads to that master, and not to a load balancer.");
}

}  // namespace exporter::mesos
