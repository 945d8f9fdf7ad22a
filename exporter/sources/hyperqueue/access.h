#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sources/hyperqueue/messages.h"

namespace exporter::hyperqueue {

using Key = std::array<unsigned char, 32>;

// How to reach a server, from the access file that it writes at each start.
struct Access {
  std::string version;
  Layout layout = Layout::k26;
  std::string host;
  std::string port;
  std::optional<Key> key;  // Can also submit jobs and stop the server.

  std::string Address() const { return host + ":" + port; }
};

// The values of the `protocol` setting.
std::vector<std::string_view> Protocols();

// Throws Error, also for a version whose requests we do not know, unless `protocol` says what it speaks.
Access ParseAccess(std::string_view text, const std::string& path,
                   const std::optional<std::string>& protocol);
Access ReadAccess(const std::string& server_dir, const std::optional<std::string>& protocol);

}  // namespace exporter::hyperqueue
