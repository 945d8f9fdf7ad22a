#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace exporter {

// A value given in the settings, or the name of a file that is read anew for each use.
struct Secret {
  std::string value;
  std::string file;
  std::string_view file_prefix;  // Dropped from the start of the file's text, if it is there.

  bool Empty() const { return value.empty() && file.empty(); }
  // Without the white space around a file's text. Throws Error(kAuth) naming the file.
  std::string Read() const;
};

// Prometheus's client keys, and Kerberos.
struct HttpSettings {
  struct BasicAuth {
    Secret username;
    Secret password;
  };
  struct Authorization {
    std::string type = "Bearer";
    Secret credentials;
  };
  struct Tls {
    std::string ca_file;
    std::string cert_file;
    std::string key_file;
    std::string server_name;
    std::string min_version = "TLS12";
    bool insecure_skip_verify = false;
  };
  struct Header {
    std::string name;
    Secret value;
  };
  struct Kerberos {
    std::string keytab;
    std::string principal;
    std::string ticket_cache;
    std::string service = "HTTP";
  };

  std::optional<BasicAuth> basic_auth;
  std::optional<Authorization> authorization;
  std::optional<Kerberos> kerberos;
  Tls tls;
  std::vector<Header> headers;
  std::string proxy_url;
};

}  // namespace exporter
