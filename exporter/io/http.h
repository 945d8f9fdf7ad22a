#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/deadline.h"
#include "io/error.h"
#include "io/http_settings.h"
#include "io/json_stream.h"

namespace exporter {

inline constexpr std::size_t kMaxReplyBytes = std::size_t{32} << 20;

struct HttpRequest {
  std::string url;
  // "Name: value". Accept is application/json unless given. Secrets belong in HttpSettings, not here.
  std::vector<std::string> headers;
  std::string unix_socket;
  std::size_t max_bytes = kMaxReplyBytes;  // Of a body that is held whole, after inflating.
  // For the last request to one of thousands of hosts. libcurl walks its caches of names and connections
  // after each request, and keeps an entry even for a connection that it evicts, so the cost would be
  // quadratic.
  bool keep_nothing = false;
};

struct HttpReply {
  std::string url;
  std::string unix_socket;
  int status = 0;
  std::string location;      // As sent.
  std::string authenticate;  // The WWW-Authenticate header.
  std::string body;          // Cut to 64 KiB unless the status is 200.
};

// An answer other than 200 where 200 was needed.
class HttpStatusError : public Error {
 public:
  explicit HttpStatusError(HttpReply reply);
  const HttpReply& reply() const { return *reply_; }

 private:
  std::shared_ptr<const HttpReply> reply_;
};

// Sends GET and nothing else, over http or https, and follows no redirect. For one thread at a time.
class HttpClient {
 public:
  // Credentials go only to the scheme, host and port of `named_urls`. Any other address is taken to
  // come from a reply: it gets none, and is refused if link-local.
  HttpClient(HttpSettings settings, const std::vector<std::string>& named_urls);
  // For settings written for the workers themselves: every address gets the credentials.
  static HttpClient ForWorkers(HttpSettings settings);
  HttpClient(HttpClient&& other) noexcept;
  ~HttpClient();

  // Whether the address has the scheme, host and port of one of `named_urls`.
  bool IsNamed(const std::string& url) const;

  // Any status is returned. Throws Error if there is no whole answer.
  HttpReply Get(const HttpRequest& request, const Deadline& deadline);

  // Streams the reply through `lists` and returns the rest. Throws HttpStatusError unless 200.
  JsonDocument GetJson(const HttpRequest& request, const Deadline& deadline,
                       std::vector<JsonList> lists = {});

  // One of many requests in flight. Exactly one of `reply` and `error` is passed to `done`, on the
  // caller's thread; it may return a follow-up, which takes the same slot.
  struct Call;
  using Done = std::function<std::optional<Call>(HttpReply* reply, const Error* error)>;
  struct Call {
    HttpRequest request;
    Done done;
  };
  // Takes calls from `next` until it has none, `at_once` at a time, each under `timeout`. At the deadline
  // those in flight fail and no more are taken.
  void GetMany(const std::function<std::optional<Call>()>& next, std::size_t at_once, Duration timeout,
               const Deadline& deadline);

 private:
  struct Session;
  std::unique_ptr<Session> session_;
};

}  // namespace exporter
