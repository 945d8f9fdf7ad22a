#include "sources/hadoop/resource_manager.h"

#include <fmt/format.h>

#include "io/url.h"
#include "model/text.h"
#include "settings/client.h"
#include "sources/failover.h"

namespace exporter::hadoop {
namespace {

// Json cannot tell a missing member from null, which is how 2.x writes an empty list.
bool HasMember(const Json& object, std::string_view key) {
  for (const Json& member : object.Members()) {
    if (member.key() == key) return true;
  }
  return false;
}

}  // namespace

Json ListIn(const Json& reply, std::string_view plural, std::string_view singular) {
  if (!HasMember(reply, plural)) throw Error(Reason::kParse, fmt::format("the reply has no \"{}\"", plural));
  const Json list = reply[plural][singular];
  list.Items();  // Throws unless it is one.
  return list;
}

Keys ResourceManager::SettingsKeys(Keys own_keys) {
  own_keys.insert(own_keys.end(), {"urls", "user_name"});
  return WithClientKeys(std::move(own_keys));
}

ResourceManager::ResourceManager(const Section& settings)
    : urls_(ReadUrls(settings, "urls", kResourceManagerPort)),
      user_name_(settings.Text("user_name").value_or("")),
      http_(ReadHttpSettings(settings), urls_) {}

std::string ResourceManager::AskVersionIfActive(const Deadline& deadline) {
  const JsonDocument reply = Get("info", deadline);
  try {
    const Json info = reply["clusterInfo"];
    if (!info.Present()) throw Error(Reason::kParse, "the reply is not a ResourceManager's");
    if (info["haState"].StringOr("ACTIVE") != "ACTIVE") throw Error(Reason::kStandby, "it is a standby");
    return std::string(info["resourceManagerVersion"].StringOr());
  } catch (const Error& error) {
    throw Error(error.reason(), fmt::format("{}: {}", active_url(), error.what()));
  }
}

std::string ResourceManager::ChooseActive(const Deadline& deadline) {
  // Beside a standby, what needs mending is the other one.
  const FailureRank rank = [](Reason reason) {
    return reason == Reason::kStandby ? -1 : AnswersFirst(reason);
  };
  std::string version;
  TryEachAddress(active_, urls_.size(), deadline, rank,
                 [&](const Deadline& share) { version = AskVersionIfActive(share); });
  return version;
}

JsonDocument ResourceManager::Get(std::string_view resource, const Deadline& deadline,
                                  std::vector<JsonList> lists) {
  try {
    return http_.GetJson(
        {.url = AsUser(fmt::format("{}/ws/v1/cluster/{}", active_url(), resource), user_name_)}, deadline,
        std::move(lists));
  } catch (const HttpStatusError& error) {
    if (error.reply().status != 307) throw;
    throw Error(Reason::kStandby, active_url() + ": it is a standby");
  }
}

void ResourceManager::GetList(std::string_view resource, const Deadline& deadline, JsonList list) {
  const std::vector<std::string_view> keys = Split(list.path, '.');
  const JsonDocument rest = Get(resource, deadline, {std::move(list)});
  try {
    ListIn(rest.root(), keys[0], keys[1]);
  } catch (const Error& error) {
    throw Error(Reason::kParse, fmt::format("{}/ws/v1/cluster/{}: {}", active_url(), keys[0], error.what()));
  }
}

std::string AsUser(const std::string& url, std::string_view user_name) {
  if (user_name.empty()) return url;
  return fmt::format("{}{}user.name={}", url, url.find('?') == std::string::npos ? '?' : '&',
                     PercentEncode(user_name));
}

Job ReadApplication(const Json& app) {
  Job job{.id = std::string(app["id"].String()),
          .user = std::string(app["user"].StringOr()),
          .queue = std::string(app["queue"].StringOr()),
          .name = std::string(app["name"].StringOr()),
          .state = Lower(app["state"].String()),
          .kind = std::string(app["applicationType"].StringOr())};
  if (const std::string_view url = app["trackingUrl"].StringOr(); IsSafeLink(url)) job.url = url;
  // An ACL that hides an application turns its start time into 0.
  if (const double start = app["startedTime"].OptionalNumber().value_or(0); start > 0) {
    job.start_timestamp_seconds = start / 1000;
  }
  return job;
}

}  // namespace exporter::hadoop
