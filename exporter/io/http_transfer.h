#pragma once

#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <exception>
#include <memory>
#include <optional>

#include "io/gzip.h"
#include "io/http.h"
#include "io/kerberos.h"
#include "io/url.h"

namespace exporter {

// What all transfers of one client share.
struct HttpAccess {
  bool IsNamed(const Url& url) const {
    return std::ranges::find(named_origins, url.Origin()) != named_origins.end();
  }

  HttpSettings settings;
  std::vector<std::string> named_origins;
  bool credentials_for_all = false;
  std::unique_ptr<KerberosClient> kerberos;
  std::size_t held_bytes = 0;  // In the bodies of replies that are on their way.
};

// One request and its reply. Only HttpClient uses it.
class HttpTransfer {
 public:
  // With a `sink`, the body of a 200 goes there and is not held. Throws Error if it cannot be sent.
  HttpTransfer(HttpAccess& access, const HttpRequest& request, Deadline deadline, ByteSink sink);
  HttpTransfer(const HttpTransfer&) = delete;
  HttpTransfer& operator=(const HttpTransfer&) = delete;
  ~HttpTransfer();

  CURL* handle() const { return handle_.get(); }
  // Whether the other side took the connection and ended it without a word.
  bool DroppedUnanswered(CURLcode result) const;
  // Throws Error unless the whole reply came.
  HttpReply Finish(CURLcode result);

 private:
  using TextList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

  static std::size_t OnBody(char* data, std::size_t, std::size_t size, void* self);
  static curl_socket_t OnSocket(void* self, curlsocktype, curl_sockaddr* address);
  static void Append(TextList& list, const std::string& text);
  void SetTls(const Url& url, bool with_credentials);
  void SetCredentials(const Url& url);
  void AddHeader(std::string_view name, const std::string& value);
  void ReadHead();
  void Receive(std::string_view piece);
  void Accept(std::string_view plain);
  Error ErrorOf(CURLcode result) const;

  HttpAccess& access_;
  Deadline deadline_;
  ByteSink sink_;
  std::size_t max_bytes_;
  TextList headers_{nullptr, curl_slist_free_all};
  TextList connect_to_{nullptr, curl_slist_free_all};
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{curl_easy_init(), curl_easy_cleanup};
  HttpReply reply_;
  std::optional<Inflater> inflater_;
  std::size_t received_bytes_ = 0;
  std::size_t held_bytes_ = 0;
  bool error_body_cut_ = false;
  bool link_local_ = false;
  std::exception_ptr failure_;  // An exception must not unwind through libcurl.
};

}  // namespace exporter
