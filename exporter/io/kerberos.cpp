#include "io/kerberos.h"

#include <fmt/format.h>
#include <gssapi/gssapi.h>
#include <gssapi/gssapi_ext.h>
#include <gssapi/gssapi_krb5.h>
#include <krb5.h>

#include <vector>

#include "io/base64.h"
#include "io/error.h"

namespace exporter {
namespace {

// Owns one GSSAPI object.
template <typename Value, OM_uint32 (*Release)(OM_uint32*, Value*)>
struct GssOwned {
  Value value{};
  GssOwned() = default;
  GssOwned(const GssOwned&) = delete;
  GssOwned& operator=(const GssOwned&) = delete;
  ~GssOwned() {
    OM_uint32 ignored = 0;
    Release(&ignored, &value);
  }
};

OM_uint32 DeleteGssContext(OM_uint32* minor, gss_ctx_id_t* context) {
  return gss_delete_sec_context(minor, context, GSS_C_NO_BUFFER);
}

using GssName = GssOwned<gss_name_t, gss_release_name>;
using GssBuffer = GssOwned<gss_buffer_desc, gss_release_buffer>;

std::string_view TextIn(const GssBuffer& buffer) {
  return {static_cast<const char*>(buffer.value.value), buffer.value.length};
}

// Runs a GSSAPI call, given the place for its detailed status.
template <typename Call>
void CheckGss(Call call) {
  OM_uint32 minor = 0;
  const OM_uint32 major = call(&minor);
  if (GSS_ERROR(major) == 0) return;
  OM_uint32 ignored = 0;
  OM_uint32 more = 0;
  GssBuffer text;
  gss_display_status(&ignored, minor != 0 ? minor : major, minor != 0 ? GSS_C_MECH_CODE : GSS_C_GSS_CODE,
                     GSS_C_NO_OID, &more, &text.value);
  throw Error(
      Reason::kAuth, fmt::format("Kerberos: {}", TextIn(text)),
      "Check `kerberos.keytab` or the ticket cache, krb5.conf, and that the address uses the host name "
      "of the service's principal.");
}

void ImportName(std::string text, gss_OID type, GssName& name) {
  gss_buffer_desc buffer{text.size(), text.data()};
  CheckGss([&](OM_uint32* minor) { return gss_import_name(minor, &buffer, type, &name.value); });
}

}  // namespace

KerberosClient::KerberosClient(HttpSettings::Kerberos settings) : settings_(std::move(settings)) {
  if (!settings_.keytab.empty()) private_cache_ = fmt::format("MEMORY:{}", fmt::ptr(this));
}

std::string KerberosClient::Token(const std::string& host) const {
  std::vector<gss_key_value_element_desc> store;
  if (!settings_.keytab.empty()) {
    store = {{"client_keytab", settings_.keytab.c_str()}, {"ccache", private_cache_.c_str()}};
  } else if (!settings_.ticket_cache.empty()) {
    store = {{"ccache", settings_.ticket_cache.c_str()}};
  }
  const gss_key_value_set_desc store_set{static_cast<OM_uint32>(store.size()), store.data()};
  std::string spnego_bytes = "\x2b\x06\x01\x05\x05\x02";
  gss_OID_desc spnego{static_cast<OM_uint32>(spnego_bytes.size()), spnego_bytes.data()};
  gss_OID_set_desc mechanisms{1, &spnego};

  GssName client;
  if (!settings_.principal.empty()) ImportName(settings_.principal, GSS_C_NT_USER_NAME, client);
  GssName service;
  ImportName(settings_.service + "@" + host, GSS_C_NT_HOSTBASED_SERVICE, service);
  GssOwned<gss_cred_id_t, gss_release_cred> credentials;
  CheckGss([&](OM_uint32* minor) {
    return gss_acquire_cred_from(minor, client.value, GSS_C_INDEFINITE, &mechanisms, GSS_C_INITIATE,
                                 store.empty() ? GSS_C_NO_CRED_STORE : &store_set, &credentials.value,
                                 nullptr, nullptr);
  });
  GssOwned<gss_ctx_id_t, DeleteGssContext> context;
  GssBuffer token;
  CheckGss([&](OM_uint32* minor) {
    return gss_init_sec_context(minor, credentials.value, &context.value, service.value, &spnego, 0,
                                GSS_C_INDEFINITE, GSS_C_NO_CHANNEL_BINDINGS, GSS_C_NO_BUFFER, nullptr,
                                &token.value, nullptr, nullptr);
  });
  return EncodeBase64(TextIn(token));
}

void KerberosClient::ForgetTickets() const {
  krb5_context context = nullptr;
  if (private_cache_.empty() || krb5_init_context(&context) != 0) return;
  krb5_ccache cache = nullptr;
  if (krb5_cc_resolve(context, private_cache_.c_str(), &cache) == 0) krb5_cc_destroy(context, cache);
  krb5_free_context(context);
}

}  // namespace exporter
