#pragma once

// The ResourceManager client that the YARN and Angel sources share.

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "io/http.h"
#include "settings/section.h"

namespace exporter::hadoop {

inline constexpr int kResourceManagerPort = 8088;

class ResourceManager {
 public:
  // The settings that the constructor reads, plus `own_keys`.
  static Keys SettingsKeys(Keys own_keys);
  explicit ResourceManager(const Section& settings);

  // Call at the start of each poll: finds the active one among `urls` and returns its version.
  std::string ChooseActive(const Deadline& deadline);

  // Streams /ws/v1/cluster/`resource`, which may end in a query, from the active one.
  JsonDocument Get(std::string_view resource, const Deadline& deadline, std::vector<JsonList> lists = {});
  // The same for `nodes` or `apps`, whose records lie at `list.path`; refuses a reply that has no such list.
  void GetList(std::string_view resource, const Deadline& deadline, JsonList list);

  const std::string& active_url() const { return urls_[active_]; }

 private:
  std::string AskVersionIfActive(const Deadline& deadline);

  std::vector<std::string> urls_;
  std::string user_name_;
  HttpClient http_;
  std::size_t active_ = 0;
};

// The records of {"nodes": {"node": [...]}}, which is {} or null when empty. Throws if `plural` is missing.
Json ListIn(const Json& reply, std::string_view plural, std::string_view singular);

// Names the caller, for Hadoop's simple authentication. An empty name changes nothing.
std::string AsUser(const std::string& url, std::string_view user_name);

// Who runs an application of `/apps`, its state and its start; nothing of what it holds.
Job ReadApplication(const Json& app);

}  // namespace exporter::hadoop
