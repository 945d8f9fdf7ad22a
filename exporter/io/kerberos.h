#pragma once

#include <string>

#include "io/http_settings.h"

namespace exporter {

// Makes SPNEGO tokens. libcurl can too, but only from the one keytab that the environment names.
class KerberosClient {
 public:
  explicit KerberosClient(HttpSettings::Kerberos settings);
  KerberosClient(const KerberosClient&) = delete;
  KerberosClient& operator=(const KerberosClient&) = delete;
  ~KerberosClient() { ForgetTickets(); }

  // In base64, for one request to this host alone. Tickets from a keytab are renewed as needed.
  std::string Token(const std::string& host) const;

  // After a refusal: the service's key may have changed.
  void ForgetTickets() const;

 private:
  HttpSettings::Kerberos settings_;
  std::string private_cache_;  // Empty unless the tickets come from a keytab.
};

}  // namespace exporter
