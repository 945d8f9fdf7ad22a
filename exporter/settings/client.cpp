#include "settings/client.h"

#include <fmt/format.h>

#include <algorithm>

#include "io/url.h"
#include "model/text.h"

namespace exporter {
namespace {

// `key`, or the file named by `key`_file.
Secret ReadSecret(const Section& section, const std::string& key) {
  Secret secret{section.Text(key).value_or(""), section.Path(key + "_file").value_or("")};
  if (!secret.value.empty() && !secret.file.empty())
    section.Fail(key, fmt::format("give this or {}_file, not both", key));
  return secret;
}

HttpSettings::BasicAuth ReadBasicAuth(const Section& section) {
  section.Allow({"username", "username_file", "password", "password_file"});
  HttpSettings::BasicAuth basic{ReadSecret(section, "username"), ReadSecret(section, "password")};
  if (basic.username.Empty()) section.Fail("username", "is needed");
  return basic;
}

HttpSettings::Authorization ReadAuthorization(const Section& section) {
  section.Allow({"type", "credentials", "credentials_file"});
  HttpSettings::Authorization given{section.Text("type").value_or("Bearer"),
                                    ReadSecret(section, "credentials")};
  if (given.credentials.Empty()) section.Fail("credentials", "this or credentials_file is needed");
  return given;
}

HttpSettings::Kerberos ReadKerberos(const Section& section) {
  section.Allow({"keytab", "principal", "ticket_cache", "service"});
  if (section.Has("keytab") && section.Has("ticket_cache"))
    section.Fail("keytab", "give this or ticket_cache, not both");
  // A cache is a file, or has its type in front, as in KEYRING:persistent:1000.
  std::string cache = section.Text("ticket_cache").value_or("");
  if (cache.find(':') == std::string::npos) cache = section.Path("ticket_cache").value_or("");
  return {section.Path("keytab").value_or(""), section.Text("principal").value_or(""), cache,
          section.Text("service").value_or("HTTP")};
}

HttpSettings::Tls ReadTls(const Section& section) {
  section.Allow({"ca_file", "cert_file", "key_file", "server_name", "min_version", "insecure_skip_verify"});
  HttpSettings::Tls tls{.ca_file = section.Path("ca_file").value_or(""),
                        .cert_file = section.Path("cert_file").value_or(""),
                        .key_file = section.Path("key_file").value_or(""),
                        .server_name = section.Text("server_name").value_or(""),
                        .min_version = section.Choice("min_version", {"TLS12", "TLS13"}).value_or("TLS12"),
                        .insecure_skip_verify = section.Flag("insecure_skip_verify").value_or(false)};
  if (tls.cert_file.empty() != tls.key_file.empty())
    section.Fail("cert_file", "this and key_file go together");
  if (!tls.server_name.empty() && !IsPlainHost(tls.server_name))
    section.Fail("server_name", "must be a host name");
  return tls;
}

std::vector<HttpSettings::Header> ReadHeaders(const Section& section) {
  std::vector<HttpSettings::Header> headers;
  for (const std::string& name : section.Names()) {
    if (!IsPlainHost(name) || name.find(':') != std::string::npos) section.Fail(name, "is not a header name");
    const Section header = section.Child(name);
    header.Allow({"values", "secrets", "files"});
    for (const std::string_view key : {"values", "secrets"}) {
      for (const std::string& value : header.Texts(key)) headers.push_back({name, {.value = value}});
    }
    for (const std::string& file : header.Paths("files")) headers.push_back({name, {.file = file}});
  }
  return headers;
}

}  // namespace

Keys WithClientKeys(Keys keys) {
  keys.insert(keys.end(),
              {"basic_auth", "authorization", "kerberos", "tls_config", "proxy_url", "http_headers"});
  return keys;
}

HttpSettings ReadHttpSettings(const Section& section) {
  HttpSettings settings{.tls = ReadTls(section.Child("tls_config")),
                        .headers = ReadHeaders(section.Child("http_headers")),
                        .proxy_url = section.Text("proxy_url").value_or("")};
  if (section.Has("basic_auth")) settings.basic_auth = ReadBasicAuth(section.Child("basic_auth"));
  if (section.Has("authorization"))
    settings.authorization = ReadAuthorization(section.Child("authorization"));
  if (section.Has("kerberos")) settings.kerberos = ReadKerberos(section.Child("kerberos"));
  const Keys methods = {"basic_auth", "authorization", "kerberos"};
  if (std::ranges::count_if(methods, [&](std::string_view key) { return section.Has(key); }) > 1) {
    section.Fail(section.Has("kerberos") ? "kerberos" : "authorization",
                 "give only one of basic_auth, authorization and kerberos");
  }
  return settings;
}

std::string NormalizeUrl(const Section& section, std::string_view key, std::string_view address,
                         int default_port) {
  // The address is never repeated in a message, in case it has a password in it.
  if (address.find('@') != std::string_view::npos) {
    section.Fail(key, "an address must not hold a user or password; use basic_auth");
  }
  const bool has_scheme = address.find("://") != std::string_view::npos;
  std::optional<Url> url = ParseUrl(has_scheme ? std::string(address) : fmt::format("http://{}", address));
  if (!url || !IsPlainHost(url->host) || url->path.find(',') != std::string::npos) {
    section.Fail(
        key, fmt::format("must be an http or https address such as http://host:{}; write several as [a, b]",
                         default_port));
  }
  if (!url->query.empty()) section.Fail(key, "an address must not have a query (?...)");
  if (!has_scheme && !url->port_given) url->port = default_port;
  const std::string base = has_scheme && !url->port_given ? url->scheme + "://" + url->host : url->Origin();
  return base + url->path.substr(0, url->path.find_last_not_of('/') + 1);
}

std::vector<std::string> ReadUrls(const Section& section, std::string_view key, int default_port) {
  std::vector<std::string> urls = section.Texts(key);
  if (urls.empty())
    section.Fail(key, fmt::format("an address is needed, such as http://host:{}", default_port));
  for (std::string& url : urls) url = NormalizeUrl(section, key, url, default_port);
  return urls;
}

}  // namespace exporter
