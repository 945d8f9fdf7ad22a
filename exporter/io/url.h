#pragma once

#include <optional>
#include <string>
#include <string_view>

struct sockaddr;

namespace exporter {

struct Url {
  std::string scheme;  // http or https.
  std::string host;    // Lower case; an IPv6 address keeps its brackets.
  int port = 0;        // The scheme's own when none was written.
  bool port_given = false;
  std::string path;  // At least "/".
  std::string query;
  bool has_user_info = false;

  std::string Origin() const;  // scheme://host:port
};

// Nothing unless it is an absolute http or https URL.
std::optional<Url> ParseUrl(std::string_view text);

// Whether text from a cluster is a host name or an address, and so cannot change the rest of a URL.
bool IsPlainHost(std::string_view host);

// Whether a URL from a cluster may be shown as a link: http or https, a plain host, no user.
bool IsSafeLink(std::string_view url);

// 169.254.0.0/16 and fe80::/10, where cloud metadata services live.
bool IsLinkLocal(const sockaddr& address);
// The same for a host written as an address. A name is checked once it is resolved.
bool IsLinkLocal(const Url& url);

// Puts an IPv6 address in brackets.
std::string HostInUrl(std::string_view host);

std::string PercentEncode(std::string_view text);

}  // namespace exporter
