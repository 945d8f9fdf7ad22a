#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

struct ssl_ctx_st;

namespace exporter {

// A `--web.config.file`, in the format of Prometheus's exporter toolkit.
struct WebConfig {
  std::shared_ptr<ssl_ctx_st> tls;                     // Null for plain HTTP.
  std::map<std::string, std::string> password_hashes;  // By user; empty for no authentication.
};

// Follows the file and the certificates that it names, so that a renewal needs no restart.
class WebConfigFile {
 public:
  // With no path: plain HTTP for anyone. Throws SettingsError.
  explicit WebConfigFile(std::string path);

  // A change that cannot be loaded is logged, and leaves the last good one in force.
  std::shared_ptr<const WebConfig> Current();

 private:
  void Load();

  const std::string path_;
  std::mutex mutex_;
  std::map<std::string, std::optional<std::string>> watched_;  // Each file's text when it was last loaded.
  std::shared_ptr<const WebConfig> config_;
};

}  // namespace exporter
