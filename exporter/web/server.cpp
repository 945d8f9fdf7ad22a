#include "web/server.h"

#define CPPHTTPLIB_LISTEN_BACKLOG 1024
#include <httplib.h>
#include <openssl/crypto.h>

#include <condition_variable>
#include <thread>

#include "io/error.h"
#include "io/log.h"
#include "model/text.h"
#include "settings/section.h"
#include "web/connection.h"
#include "web/password_check.h"

namespace exporter {
namespace {

// A thread for each connection, so that none waits behind a slow one and none is kept between scrapes.
class ThreadPerTask : public httplib::TaskQueue {
 public:
  bool enqueue(std::function<void()> task) override {
    std::unique_lock lock(mutex_);
    // Connections keeps fewer open than this, so the wait is only for threads that are about to end.
    constexpr std::size_t kMostThreads = 1024;
    ended_.wait(lock, [this] { return running_ < kMostThreads; });
    try {
      std::thread([this, task = std::move(task)] {
        task();
        OPENSSL_thread_stop();  // Now, because the process may exit before this thread's own clean-up.
        const std::lock_guard own_lock(mutex_);
        --running_;
        ended_.notify_all();
      }).detach();
    } catch (const std::system_error&) {
      return false;
    }
    ++running_;
    return true;
  }

  void shutdown() override {
    std::unique_lock lock(mutex_);
    ended_.wait(lock, [this] { return running_ == 0; });
  }

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  std::size_t running_ = 0;
};

class ConnectionStream : public httplib::Stream {
 public:
  explicit ConnectionStream(Connection& connection) : connection_(connection) {}
  // Reading and writing do their own waiting.
  bool is_readable() const override { return true; }
  bool wait_readable() const override { return true; }
  bool wait_writable() const override { return true; }
  ssize_t read(char* data, size_t size) override { return connection_.Read(data, size); }
  ssize_t write(const char* data, size_t size) override { return connection_.Write(data, size); }
  void get_remote_ip_and_port(std::string&, int&) const override {}
  void get_local_ip_and_port(std::string&, int&) const override {}
  socket_t socket() const override { return connection_.socket(); }
  time_t duration() const override { return 0; }

 private:
  Connection& connection_;
};

bool AcceptsGzip(std::string_view header) {
  for (const std::string_view coding : Split(header, ',')) {
    const std::size_t semicolon = coding.find(';');
    if (Lower(Trim(coding.substr(0, semicolon))) != "gzip") continue;
    return semicolon == std::string_view::npos || ParseNumber(Trim(coding.substr(coding.find('=') + 1))) != 0;
  }
  return false;
}

std::pair<std::string, int> SplitListenAddress(std::string_view address) {
  const std::size_t colon = address.rfind(':');
  const double port =
      colon == std::string_view::npos ? 0 : ParseNumber(address.substr(colon + 1)).value_or(0);
  if (port < 1 || port > 65535 || port != std::floor(port) || address.find('/') != std::string_view::npos) {
    throw SettingsError("--web.listen-address: must be HOST:PORT or :PORT, such as 127.0.0.1:10140");
  }
  std::string_view host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  return {std::string(host), static_cast<int>(port)};
}

void Fill(httplib::Response& response, WebReply reply) {
  response.status = reply.status;
  response.set_header("X-Content-Type-Options", "nosniff");
  for (const auto& [name, value] : reply.headers) response.set_header(name, value);
  if (!reply.stream) return response.set_content(std::move(reply.body), reply.content_type);
  response.set_content_provider(reply.streamed_bytes, reply.content_type,
                                [stream = std::move(reply.stream)](size_t, size_t, httplib::DataSink& sink) {
                                  try {
                                    stream([&](std::string_view bytes) {
                                      if (!sink.write(bytes.data(), bytes.size()))
                                        throw Error(Reason::kConnect, "gone");
                                    });
                                    return true;
                                  } catch (const Error&) {
                                    return false;
                                  }
                                });
}

}  // namespace

class WebServer::Listener : public httplib::Server {
 public:
  explicit Listener(WebServer::Options options)
      : options_(std::move(options)), config_file_(options_.config_file) {
    new_task_queue = [] { return new ThreadPerTask; };
    set_tcp_nodelay(true);
    // The default also sets SO_REUSEPORT, with which a second exporter would silently share the port.
    set_socket_options([](socket_t socket) {
      const int on = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    });
    set_payload_max_length(0);
    // Before routing, so that no request body is read first and no route escapes the password.
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& response) {
      const Clock::time_point start = Clock::now();
      Fill(response, Answer(request));
      options_.answered(response.status, Seconds(Clock::now() - start));
      return HandlerResponse::Handled;
    });
    Bind();
    thread_ = std::thread([this] { listen_after_bind(); });
    wait_until_ready();
  }

  ~Listener() override {
    stop();
    connections_.CloseAll();
    thread_.join();
  }

 private:
  void Bind() {
    const auto [host, port] = SplitListenAddress(options_.listen_address);
    errno = 0;
    if (host.empty() ? bind_to_port("::", port) || Rebind("0.0.0.0", port) : bind_to_port(host, port)) return;
    const std::string cause = errno != 0 ? std::generic_category().message(errno) : "no such host";
    throw Error(Reason::kConnect, "cannot listen on " + options_.listen_address + ": " + cause);
  }

  // For a machine without IPv6. A failed bind decommissions the server; stop() undoes that.
  bool Rebind(const std::string& host, int port) {
    stop();
    return bind_to_port(host, port);
  }

  bool process_and_close_socket(socket_t socket) override {
    Descriptor owned(socket);
    try {
      Connection connection(std::move(owned), *config_file_.Current(), connections_);
      ConnectionStream stream(connection);
      bool closed = false;
      return process_request(
          stream, connection.ClientAddress(), 0, "", 0, true, closed, [&](httplib::Request& request) {
            request.ranges
                .clear();  // The page differs from one request to the next, so it is always sent whole.
            connection.RequestArrived();
          });
    } catch (const std::exception& error) {
      Log(LogLevel::kError, std::string("a request failed: ") + error.what());
      return false;
    }
  }

  WebReply Answer(const httplib::Request& request) {
    switch (passwords_.Check(*config_file_.Current(), request.get_header_value("Authorization"),
                             request.remote_addr)) {
      case PasswordCheck::Verdict::kWrong:
        return {.status = 401,
                .body = "Unauthorized.\n",
                .headers = {{"WWW-Authenticate", "Basic realm=\"cluster_exporter\""}}};
      case PasswordCheck::Verdict::kBusy:
        return {429, "Too many passwords are waiting to be checked.\n"};
      case PasswordCheck::Verdict::kRight:
        break;
    }
    if (request.method != "GET" && request.method != "HEAD") {
      return {.status = 405, .body = "Only GET and HEAD are served.\n", .headers = {{"Allow", "GET, HEAD"}}};
    }
    return options_.answer({request.path,
                            {request.params.begin(), request.params.end()},
                            AcceptsGzip(request.get_header_value("Accept-Encoding"))});
  }

  const WebServer::Options options_;
  WebConfigFile config_file_;
  PasswordCheck passwords_;
  Connections connections_;
  std::thread thread_;
};

WebServer::WebServer(Options options) : listener_(std::make_unique<Listener>(std::move(options))) {}
WebServer::~WebServer() = default;

}  // namespace exporter
