#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "io/gzip.h"

namespace exporter {

// A GET or HEAD that has passed authentication.
struct WebRequest {
  std::string path;
  std::map<std::string, std::string> query;  // Decoded.
  bool accepts_gzip = false;

  std::optional<std::string> Parameter(const std::string& name) const {
    const auto found = query.find(name);
    return found == query.end() ? std::nullopt : std::optional(found->second);
  }
};

struct WebReply {
  int status = 200;
  std::string body;
  std::string content_type = "text/plain; charset=utf-8";
  std::vector<std::pair<std::string, std::string>> headers;
  // In place of `body`, for one that is too large to copy: writes exactly `streamed_bytes`.
  std::function<void(const ByteSink&)> stream;
  std::size_t streamed_bytes = 0;
};

}  // namespace exporter
