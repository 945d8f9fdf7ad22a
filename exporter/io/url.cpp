#include "io/url.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/format.h>
#include <netinet/in.h>

#include <algorithm>
#include <cctype>
#include <memory>

#include "model/text.h"

namespace exporter {
namespace {

using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::optional<std::string> PartOf(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, flags) != CURLUE_OK) return std::nullopt;
  return CurlText(text, curl_free).get();
}

std::string WithoutBrackets(std::string_view host) {
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  return std::string(bracketed ? host.substr(1, host.size() - 2) : host);
}

// Also as an IPv4 address written inside an IPv6 one.
bool IsLinkLocalV6(const in6_addr& address) {
  return IN6_IS_ADDR_LINKLOCAL(&address) ||
         (IN6_IS_ADDR_V4MAPPED(&address) && address.s6_addr[12] == 169 && address.s6_addr[13] == 254);
}

bool IsLinkLocalV4(const in_addr& address) { return ntohl(address.s_addr) >> 16 == (169U << 8 | 254U); }

}  // namespace

std::string Url::Origin() const { return fmt::format("{}://{}:{}", scheme, host, port); }

std::optional<Url> ParseUrl(std::string_view text) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  CURLU* const url = parsed.get();
  if (text.find('\0') != std::string_view::npos ||
      curl_url_set(url, CURLUPART_URL, std::string(text).c_str(), 0) != CURLUE_OK) {
    return std::nullopt;
  }
  Url result{.scheme = PartOf(url, CURLUPART_SCHEME).value_or("")};
  if (result.scheme != "http" && result.scheme != "https") return std::nullopt;
  result.host = Lower(PartOf(url, CURLUPART_HOST).value_or(""));
  result.port = std::stoi(PartOf(url, CURLUPART_PORT, CURLU_DEFAULT_PORT).value_or("0"));
  result.port_given = PartOf(url, CURLUPART_PORT).has_value();
  result.path = PartOf(url, CURLUPART_PATH).value_or("/");
  result.query = PartOf(url, CURLUPART_QUERY).value_or("");
  result.has_user_info = PartOf(url, CURLUPART_USER) || PartOf(url, CURLUPART_PASSWORD);
  return result;
}

bool IsPlainHost(std::string_view host) {
  if (host.find('\0') != std::string_view::npos) return false;
  in6_addr address{};
  if (host.find(':') != std::string_view::npos) {
    return inet_pton(AF_INET6, WithoutBrackets(host).c_str(), &address) == 1;
  }
  const auto allowed = [](unsigned char byte) {
    return std::isalnum(byte) != 0 || byte == '-' || byte == '.' || byte == '_';
  };
  return !host.empty() && host.size() <= 253 && host[0] != '-' && host[0] != '.' &&
         std::ranges::all_of(host, allowed);
}

bool IsSafeLink(std::string_view url) {
  // Decided on the text itself, because browsers and libraries disagree on how to read odd URLs.
  const std::size_t scheme_bytes = url.starts_with("http://") ? 7 : url.starts_with("https://") ? 8 : 0;
  const auto odd = [](unsigned char byte) {
    return byte <= ' ' || byte == 0x7F || byte == '\\' || byte == '"' || byte == '<' || byte == '>';
  };
  if (scheme_bytes == 0 || std::ranges::any_of(url, odd)) return false;
  std::string_view host = url.substr(scheme_bytes);
  host = host.substr(0, host.find_first_of("/?#"));
  const std::size_t before_port = host.find_last_not_of("0123456789");
  if (before_port != std::string_view::npos && host[before_port] == ':') host = host.substr(0, before_port);
  return IsPlainHost(host) && (host.starts_with('[') || host.find(':') == std::string_view::npos);
}

bool IsLinkLocal(const sockaddr& address) {
  if (address.sa_family == AF_INET)
    return IsLinkLocalV4(reinterpret_cast<const sockaddr_in&>(address).sin_addr);
  return address.sa_family == AF_INET6 &&
         IsLinkLocalV6(reinterpret_cast<const sockaddr_in6&>(address).sin6_addr);
}

bool IsLinkLocal(const Url& url) {
  const std::string host = WithoutBrackets(url.host);
  in_addr v4{};
  in6_addr v6{};
  return (inet_aton(host.c_str(), &v4) == 1 && IsLinkLocalV4(v4)) ||
         (inet_pton(AF_INET6, host.c_str(), &v6) == 1 && IsLinkLocalV6(v6));
}

std::string HostInUrl(std::string_view host) {
  const bool bare_ipv6 = host.find(':') != std::string_view::npos && !host.starts_with('[');
  return bare_ipv6 ? fmt::format("[{}]", host) : std::string(host);
}

std::string PercentEncode(std::string_view text) {
  if (text.empty()) return {};
  return CurlText(curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free).get();
}

}  // namespace exporter
