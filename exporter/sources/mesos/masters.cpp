#include "sources/mesos/masters.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "io/url.h"
#include "settings/client.h"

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

// One error for all masters. Those that are down or stand by say least about what to mend.
Error Combine(const std::vector<Error>& errors) {
  const auto weight = [](const Error& error) {
    if (error.reason() == Reason::kConnect) return 0;
    return error.reason() == Reason::kStandby ? 1 : 2;
  };
  const Error* telling = &errors.front();
  std::vector<std::string_view> messages;
  for (const Error& error : errors) {
    if (weight(error) > weight(*telling)) telling = &error;
    messages.emplace_back(error.what());
  }
  // The order of asking changes from poll to poll, and the message must not.
  std::sort(messages.begin(), messages.end());
  messages.erase(std::unique(messages.begin(), messages.end()), messages.end());
  std::string joined;
  for (const std::string_view message : messages) joined.append(joined.empty() ? "" : "; ").append(message);
  return {telling->reason(), joined, telling->cure()};
}

}  // namespace

Masters::Masters(const Section& settings)
    : urls_(ReadUrls(settings, "urls", kMasterPort)), http_(ReadHttpSettings(settings), urls_) {}

MasterState Masters::ReadState(const Deadline& deadline) {
  std::vector<Error> errors;
  for (std::size_t tried = 0; tried < urls_.size(); ++tried) {
    const std::size_t index = (first_ + tried) % urls_.size();
    // A large state takes the leader a while, so only a master in doubt has to share the time.
    const bool trusted = std::exchange(first_worked_, false);
    try {
      MasterState state =
          FollowToLeader(urls_[index], trusted ? deadline : deadline.Share(urls_.size() - tried), deadline);
      const auto named = std::find(urls_.begin(), urls_.end(), leader_url_);
      first_ = named == urls_.end() ? index : static_cast<std::size_t>(named - urls_.begin());
      first_worked_ = true;
      return state;
    } catch (const Error& error) {
      errors.push_back(error);
      if (deadline.Passed()) break;
    }
  }
  first_ = (first_ + 1) % urls_.size();
  throw Combine(errors);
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
      if (error.reason() == Reason::kAuth && !IsNamed(leader_url_)) {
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

bool Masters::IsNamed(const std::string& url) const {
  const std::string origin = ParseUrl(url).value().Origin();
  return std::any_of(urls_.begin(), urls_.end(),
                     [&](const std::string& named) { return ParseUrl(named).value().Origin() == origin; });
}

}  // namespace exporter::mesos
