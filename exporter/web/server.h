#pragma once

#include <functional>
#include <memory>
#include <string>

#include "web/message.h"

namespace exporter {

// Serves GET and HEAD from its construction to its destruction, with TLS and passwords if configured.
class WebServer {
 public:
  struct Options {
    std::string listen_address;  // HOST:PORT, [IPV6]:PORT or :PORT.
    std::string config_file;
    std::function<WebReply(const WebRequest&)> answer;
    std::function<void(int status, double seconds)> answered;
  };

  // Throws SettingsError for wrong options, and Error if it cannot listen.
  explicit WebServer(Options options);
  ~WebServer();

 private:
  class Listener;
  std::unique_ptr<Listener> listener_;
};

}  // namespace exporter
