#include "web/web_config.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <algorithm>

#include "io/files.h"
#include "io/log.h"
#include "settings/section.h"

namespace exporter {
namespace {

void CheckLoaded(int result, const Section& section, std::string_view key) {
  if (result == 1) return;
  const char* reason = ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  section.Fail(key,
               std::string("cannot be loaded: ") + (reason != nullptr ? reason : "the file cannot be read"));
}

int TlsVersionOf(const Section& section, std::string_view key, const char* usual) {
  return section.Choice(key, {"TLS12", "TLS13"}).value_or(usual) == "TLS12" ? TLS1_2_VERSION : TLS1_3_VERSION;
}

void SetClientAuthentication(const Section& section, SSL_CTX* context) {
  const std::string type = section
                               .Choice("client_auth_type", {"NoClientCert", "VerifyClientCertIfGiven",
                                                            "RequireAndVerifyClientCert"})
                               .value_or("NoClientCert");
  const std::optional<std::string> authority = section.Path("client_ca_file");
  if (authority.has_value() == (type == "NoClientCert")) {
    section.Fail("client_ca_file", "this and a client_auth_type that verifies go together");
  }
  if (!authority) return;
  CheckLoaded(SSL_CTX_load_verify_file(context, authority->c_str()), section, "client_ca_file");
  SSL_CTX_set_client_CA_list(context, SSL_load_client_CA_file(authority->c_str()));
  const bool required = type == "RequireAndVerifyClientCert";
  SSL_CTX_set_verify(context, SSL_VERIFY_PEER | (required ? SSL_VERIFY_FAIL_IF_NO_PEER_CERT : 0), nullptr);
}

std::shared_ptr<SSL_CTX> MakeTlsContext(const Section& section) {
  section.Allow(
      {"cert_file", "key_file", "client_auth_type", "client_ca_file", "min_version", "max_version"});
  for (const std::string_view key : {"cert_file", "key_file"}) {
    if (!section.Path(key)) section.Fail(key, "is needed");
  }
  std::shared_ptr<SSL_CTX> owner(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* const context = owner.get();
  // Without this, OpenSSL would ask the terminal for an encrypted key's password.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  CheckLoaded(SSL_CTX_use_certificate_chain_file(context, section.Path("cert_file")->c_str()), section,
              "cert_file");
  CheckLoaded(SSL_CTX_use_PrivateKey_file(context, section.Path("key_file")->c_str(), SSL_FILETYPE_PEM),
              section, "key_file");
  CheckLoaded(SSL_CTX_check_private_key(context), section, "key_file");
  SSL_CTX_set_min_proto_version(context, TlsVersionOf(section, "min_version", "TLS12"));
  SSL_CTX_set_max_proto_version(context, TlsVersionOf(section, "max_version", "TLS13"));
  // No resumed sessions: every connection is checked against the authority in force.
  SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
  SSL_CTX_set_options(context, SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_num_tickets(context, 0);
  SetClientAuthentication(section, context);
  return owner;
}

std::map<std::string, std::string> ReadPasswordHashes(const Section& section) {
  constexpr std::size_t kBcryptHashBytes = 60;
  std::map<std::string, std::string> hashes;
  for (const std::string& user : section.Names()) {
    const std::string hash = section.Text(user).value_or("");
    if (!hash.starts_with("$2") || hash.size() != kBcryptHashBytes) {
      section.Fail(user, "must be a bcrypt hash, as made by `htpasswd -nBC 10`");
    }
    hashes.emplace(user, hash);
  }
  return hashes;
}

}  // namespace

WebConfigFile::WebConfigFile(std::string path)
    : path_(std::move(path)), config_(std::make_shared<const WebConfig>()) {
  if (!path_.empty()) Load();
}

void WebConfigFile::Load() {
  watched_ = {{path_, TryReadFile(path_)}};
  const Section top = Section::Load(path_);
  top.Allow({"tls_server_config", "basic_auth_users"});
  // A key with nothing under it, or a file that has become empty, is a mistake or a file half written.
  // Neither may open the door.
  const std::vector<std::string> keys = top.Names();
  const auto named = [&](std::string_view key) { return std::ranges::find(keys, key) != keys.end(); };
  if (keys.empty() && (config_->tls || !config_->password_hashes.empty())) {
    top.Fail("", "is now empty; restart to serve without TLS and passwords");
  }
  const Section users = top.Child("basic_auth_users");
  if (named("basic_auth_users") && users.Names().empty()) top.Fail("basic_auth_users", "names no user");
  const Section tls = top.Child("tls_server_config");
  for (const std::string_view key : {"cert_file", "key_file", "client_ca_file"}) {
    if (const std::optional<std::string> file = tls.Path(key)) watched_[*file] = TryReadFile(*file);
  }
  config_ = std::make_shared<const WebConfig>(
      WebConfig{named("tls_server_config") ? MakeTlsContext(tls) : nullptr, ReadPasswordHashes(users)});
}

std::shared_ptr<const WebConfig> WebConfigFile::Current() {
  const std::lock_guard lock(mutex_);
  if (std::ranges::all_of(watched_, [](const auto& file) { return TryReadFile(file.first) == file.second; }))
    return config_;
  try {
    Load();
    Log(LogLevel::kInfo, "reloaded " + path_);
  } catch (const SettingsError& error) {
    Log(LogLevel::kError, std::string("keeping the last web settings: ") + error.what());
  }
  return config_;
}

}  // namespace exporter
