#include "io/http_transfer.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

#include <system_error>

#include "io/base64.h"
#include "model/text.h"

namespace exporter {
namespace {

constexpr std::size_t kMaxStreamedBytes = std::size_t{4} << 30;
constexpr std::size_t kMaxHeldAtOnceBytes = std::size_t{256} << 20;
constexpr std::size_t kMaxErrorBodyBytes = 65536;

Error LinkLocalRefusal() {
  return {Reason::kConnect, "refused a link-local address that came from a reply",
          "Have the scheduler report an address that is not link-local."};
}

// The tarball's libcurl cannot know where this distribution keeps its certificate authorities.
const char* SystemAuthorities() {
  for (const char* file : {"/etc/ssl/certs/ca-certificates.crt",
                           "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem"}) {
    if (access(file, R_OK) == 0) return file;
  }
  return nullptr;
}

std::string HeaderOf(CURL* handle, const char* name) {
  curl_header* header = nullptr;
  return curl_easy_header(handle, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK ? header->value : "";
}

}  // namespace

HttpTransfer::HttpTransfer(HttpAccess& access, const HttpRequest& request, Deadline deadline, ByteSink sink)
    : access_(access), deadline_(std::move(deadline)), sink_(std::move(sink)), max_bytes_(request.max_bytes) {
  const std::optional<Url> url = ParseUrl(request.url);
  if (!url || url->has_user_info)
    throw Error(Reason::kConnect, "the address is not a plain http or https URL");
  const bool named = access.IsNamed(*url);
  if (!named && IsLinkLocal(*url)) throw LinkLocalRefusal();
  reply_.url = request.url;
  reply_.unix_socket = request.unix_socket;

  CURL* const curl = handle();
  curl_easy_setopt(curl, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  // Else a timeout waits for a name lookup that hangs. The lookup's thread ends by itself.
  curl_easy_setopt(curl, CURLOPT_QUICK_EXIT, 1L);
  if (request.keep_nothing) {
    curl_easy_setopt(curl, CURLOPT_FORBID_REUSE, 1L);
    curl_easy_setopt(curl, CURLOPT_DNS_CACHE_TIMEOUT, 0L);
  }
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, std::max<long>(1, deadline_.Left().count()));
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "cluster_exporter/" EXPORTER_VERSION);
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, error_text_.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, OnBody);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, this);
  if (sink_) curl_easy_setopt(curl, CURLOPT_BUFFERSIZE, 262144L);
  // Empty strings keep libcurl from taking either from the environment.
  curl_easy_setopt(curl, CURLOPT_PROXY, access.settings.proxy_url.c_str());
  curl_easy_setopt(curl, CURLOPT_NOPROXY, "");
  if (!request.unix_socket.empty())
    curl_easy_setopt(curl, CURLOPT_UNIX_SOCKET_PATH, request.unix_socket.c_str());
  if (!named) {
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETFUNCTION, OnSocket);
    curl_easy_setopt(curl, CURLOPT_OPENSOCKETDATA, this);
  }

  // Inflated here and not by libcurl: ISA-L is several times faster than zlib.
  Append(headers_, "Accept-Encoding: gzip");
  const auto is_accept = [](const std::string& header) { return header.starts_with("Accept:"); };
  if (std::ranges::none_of(request.headers, is_accept)) Append(headers_, "Accept: application/json");
  for (const std::string& header : request.headers) Append(headers_, header);
  const bool with_credentials = named || access.credentials_for_all;
  if (with_credentials) SetCredentials(*url);
  if (url->scheme == "https") SetTls(*url, with_credentials);
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers_.get());
}

HttpTransfer::~HttpTransfer() { access_.held_bytes -= held_bytes_; }

void HttpTransfer::Append(TextList& list, const std::string& text) {
  if (text.find_first_of("\r\n") != std::string::npos) {
    throw Error(Reason::kAuth,
                fmt::format("the value for the {} header has a line break", Split(text, ':')[0]),
                "Keep the token alone in its file, on one line.");
  }
  list.reset(curl_slist_append(list.release(), text.c_str()));
}

void HttpTransfer::AddHeader(std::string_view name, const std::string& value) {
  Append(headers_, fmt::format("{}: {}", name, value));
}

void HttpTransfer::SetCredentials(const Url& url) {
  const HttpSettings& settings = access_.settings;
  for (const HttpSettings::Header& header : settings.headers) AddHeader(header.name, header.value.Read());
  if (const auto& basic = settings.basic_auth) {
    AddHeader("Authorization",
              "Basic " + EncodeBase64(basic->username.Read() + ":" + basic->password.Read()));
  } else if (const auto& given = settings.authorization) {
    AddHeader("Authorization", std::string(Trim(given->type + " " + given->credentials.Read())));
  } else if (access_.kerberos) {
    // A new token for every request, and no cookies: nothing that one host issued can reach another.
    AddHeader("Authorization", "Negotiate " + access_.kerberos->Token(url.host));
  }
}

void HttpTransfer::SetTls(const Url& url, bool with_credentials) {
  CURL* const curl = handle();
  const HttpSettings::Tls& tls = access_.settings.tls;
  curl_easy_setopt(
      curl, CURLOPT_SSLVERSION,
      static_cast<long>(tls.min_version == "TLS13" ? CURL_SSLVERSION_TLSv1_3 : CURL_SSLVERSION_TLSv1_2));
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, tls.insecure_skip_verify ? 0L : 1L);
  curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, tls.insecure_skip_verify ? 0L : 2L);
  curl_easy_setopt(curl, CURLOPT_CAINFO, tls.ca_file.empty() ? SystemAuthorities() : tls.ca_file.c_str());
  if (!tls.ca_file.empty()) curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  if (with_credentials && !tls.cert_file.empty()) {
    curl_easy_setopt(curl, CURLOPT_SSLCERT, tls.cert_file.c_str());
    curl_easy_setopt(curl, CURLOPT_SSLKEY, tls.key_file.c_str());
  }
  if (tls.server_name.empty()) return;
  // libcurl verifies the URL's host, so the URL takes the expected name and the connection is sent elsewhere.
  Url renamed = url;
  renamed.host = tls.server_name;
  const std::string target = renamed.Origin() + url.path + (url.query.empty() ? "" : "?" + url.query);
  curl_easy_setopt(curl, CURLOPT_URL, target.c_str());
  Append(connect_to_, fmt::format("::{}:{}", url.host, url.port));
  curl_easy_setopt(curl, CURLOPT_CONNECT_TO, connect_to_.get());
  AddHeader("Host", fmt::format("{}:{}", url.host, url.port));
}

curl_socket_t HttpTransfer::OnSocket(void* self, curlsocktype, curl_sockaddr* address) {
  if (!IsLinkLocal(address->addr))
    return socket(address->family, address->socktype | SOCK_CLOEXEC, address->protocol);
  static_cast<HttpTransfer*>(self)->link_local_ = true;
  return CURL_SOCKET_BAD;
}

std::size_t HttpTransfer::OnBody(char* data, std::size_t, std::size_t size, void* self) {
  auto& transfer = *static_cast<HttpTransfer*>(self);
  try {
    transfer.Receive({data, size});
    return size;
  } catch (...) {
    transfer.failure_ = std::current_exception();
    return 0;
  }
}

void HttpTransfer::ReadHead() {
  if (reply_.status != 0) return;
  long status = 0;
  curl_easy_getinfo(handle(), CURLINFO_RESPONSE_CODE, &status);
  reply_.status = static_cast<int>(status);
  if (Lower(HeaderOf(handle(), "Content-Encoding")) == "gzip") inflater_.emplace(Inflater::Framing::kGzip);
  if (status == 200) return;
  reply_.location = HeaderOf(handle(), "Location");
  reply_.authenticate = HeaderOf(handle(), "WWW-Authenticate");
}

void HttpTransfer::Receive(std::string_view piece) {
  ReadHead();
  if (!inflater_) return Accept(piece);
  inflater_->Feed(piece, [this](std::string_view plain) { Accept(plain); });
}

void HttpTransfer::Accept(std::string_view plain) {
  if (deadline_.Passed()) throw ErrorOf(CURLE_OPERATION_TIMEDOUT);
  received_bytes_ += plain.size();
  if (reply_.status != 200) {
    reply_.body += plain.substr(0, kMaxErrorBodyBytes - reply_.body.size());
    error_body_cut_ = received_bytes_ > kMaxErrorBodyBytes;
    if (error_body_cut_) throw Error(Reason::kLimit, "enough of an error page was read");
    return;
  }
  const std::size_t limit = sink_ ? kMaxStreamedBytes : max_bytes_;
  if (received_bytes_ > limit) {
    throw Error(Reason::kLimit,
                fmt::format("the reply is larger than {:g} MiB", static_cast<double>(limit) / kMebibyte));
  }
  if (sink_) return sink_(plain);
  held_bytes_ += plain.size();
  access_.held_bytes += plain.size();
  if (access_.held_bytes > kMaxHeldAtOnceBytes) {
    throw Error(Reason::kLimit,
                fmt::format("the replies on their way exceed {} MiB", kMaxHeldAtOnceBytes >> 20));
  }
  reply_.body += plain;
}

Error HttpTransfer::ErrorOf(CURLcode result) const {
  if (link_local_) return LinkLocalRefusal();
  switch (result) {
    case CURLE_OPERATION_TIMEDOUT:
      return {Reason::kTimeout, "timed out"};
    case CURLE_PEER_FAILED_VERIFICATION:
      return {Reason::kTls, fmt::format("the certificate is not trusted ({})", error_text_.data()),
              "Name its authority in `tls_config.ca_file`, or the name it was issued to in "
              "`tls_config.server_name`."};
    case CURLE_SSL_CONNECT_ERROR:
    case CURLE_SSL_CERTPROBLEM:
    case CURLE_SSL_CACERT_BADFILE:
      return {Reason::kTls, fmt::format("TLS failed ({})", error_text_.data())};
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_WEIRD_SERVER_REPLY:
      return {Reason::kParse, "the answer is not HTTP"};
    default:
      break;
  }
  // libcurl's longer text has the elapsed time in it, and would be logged anew at every poll.
  long cause = 0;
  curl_easy_getinfo(handle(), CURLINFO_OS_ERRNO, &cause);
  if (std::string_view(error_text_.data()).find("alert") != std::string_view::npos) {
    return {Reason::kTls, fmt::format("TLS failed ({})", error_text_.data())};
  }
  return {Reason::kConnect,
          cause != 0 ? std::generic_category().message(static_cast<int>(cause)) : curl_easy_strerror(result)};
}

bool HttpTransfer::DroppedUnanswered(CURLcode result) const {
  long head_bytes = 0;
  curl_easy_getinfo(handle(), CURLINFO_HEADER_SIZE, &head_bytes);
  return head_bytes == 0 &&
         (result == CURLE_SEND_ERROR || result == CURLE_RECV_ERROR || result == CURLE_GOT_NOTHING);
}

HttpReply HttpTransfer::Finish(CURLcode result) {
  if (!error_body_cut_) {
    if (failure_) std::rethrow_exception(failure_);
    if (result != CURLE_OK) throw ErrorOf(result);
    if (inflater_ && !inflater_->Finished()) throw Error(Reason::kParse, "the reply's gzip is cut short");
  }
  ReadHead();
  return std::move(reply_);
}

}  // namespace exporter
