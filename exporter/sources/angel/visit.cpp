#include "sources/angel/visit.h"

#include <utility>

#include "io/url.h"
#include "sources/hadoop/resource_manager.h"

namespace exporter::angel {
namespace {

// Some 35,000 tasks.
constexpr std::size_t kMaxPageBytes = std::size_t{16} << 20;

// An unmanaged master chooses its own tracking URL. The id also goes into a header.
bool IsProxyUrl(const std::string& url, const std::string& application_id) {
  constexpr std::string_view kPrefix = "application_";
  return application_id.starts_with(kPrefix) &&
         application_id.find_first_not_of("0123456789_", kPrefix.size()) == std::string::npos &&
         IsSafeLink(url) && url.find_first_of("?#") == std::string::npos &&
         url.ends_with("/proxy/" + application_id + "/");
}

// Returns what `read` makes of a page, and names the page in any error.
template <typename Read>
auto ReadPage(const HttpReply& reply, Read read) {
  if (reply.status != 200) throw HttpStatusError(reply);
  try {
    return read(reply.body);
  } catch (const Error& error) {
    throw Error(error.reason(), reply.url.substr(0, reply.url.find('?')) + ": " + error.what(),
                "Open the page in a browser, to see whether YARN's web proxy or the job answers with it.");
  }
}

}  // namespace

Visit::Visit(std::string application_id, std::string tracking_url, std::string user_name)
    : application_id_(std::move(application_id)),
      tracking_url_(std::move(tracking_url)),
      user_name_(std::move(user_name)),
      failure_(Error(Reason::kTimeout, application_id_ + ": no time was left to read its pages")) {}

std::optional<HttpClient::Call> Visit::Start() {
  started_ = true;
  if (IsProxyUrl(tracking_url_, application_id_)) return Ask("angel/angel/ProgressPage", &Visit::OnProgress);
  failure_ = Error(Reason::kOther, application_id_ + ": its tracking URL does not lead to YARN's web proxy",
                   "Only jobs whose master YARN itself started can be read.");
  return std::nullopt;
}

HttpClient::Call Visit::Ask(const std::string& page, Step step) {
  // Without the cookie, a standalone proxy on a Kerberos cluster answers with a warning page.
  HttpRequest request{.url = hadoop::AsUser(tracking_url_ + page, user_name_),
                      .headers = {"Accept: text/html", "Cookie: checked_" + application_id_ + "=true"},
                      .max_bytes = kMaxPageBytes};
  return {std::move(request), [this, step](HttpReply* reply, const Error* error) -> Next {
            try {
              if (reply != nullptr) return (this->*step)(*reply);
              failure_ = *error;
            } catch (const Error& unreadable) {
              failure_ = unreadable;
            }
            return std::nullopt;
          }};
}

Visit::Next Visit::OnProgress(const HttpReply& reply) {
  try {
    training_.progress = ReadPage(reply, ReadProgressPage);
  } catch (const Error& error) {
    // The page fails while any worker waits for its container, and always in a job of parameter servers
    // alone: with status 500 or, if it is long, by breaking off. The overview tells whether that is why.
    if (reply.status != 500 && error.reason() != Reason::kParse) throw;
    failure_ = error;
    return Ask("", &Visit::OnOverview);
  }
  if (training_.progress.tasks.empty()) return Succeed();
  return Ask("angel/angel/workerGroupsPage/SUCCESS", &Visit::OnFinishedGroups);
}

Visit::Next Visit::OnOverview(const HttpReply& reply) {
  return ReadPage(reply, HasNoWorkersYet) ? Succeed() : std::nullopt;
}

Visit::Next Visit::OnFinishedGroups(const HttpReply& reply) {
  training_.finished_groups = ReadPage(reply, ReadGroupList);
  groups_to_ask_ = training_.GroupsInDoubt();
  return AskNextGroup();
}

Visit::Next Visit::OnGroup(const HttpReply& reply) {
  training_.newest_attempts.merge(ReadPage(reply, ReadNewestAttempts));
  return AskNextGroup();
}

Visit::Next Visit::AskNextGroup() {
  if (groups_to_ask_.empty()) return Succeed();
  const int group = groups_to_ask_.back();
  groups_to_ask_.pop_back();
  return Ask("angel/angel/workerGroupPage/WorkerGroup_" + std::to_string(group), &Visit::OnGroup);
}

Visit::Next Visit::Succeed() {
  failure_.reset();
  return std::nullopt;
}

}  // namespace exporter::angel
