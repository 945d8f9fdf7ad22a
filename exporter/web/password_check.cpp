#include "web/password_check.h"

#include <crypt.h>
#include <sodium.h>

#include "io/base64.h"
#include "io/deadline.h"
#include "model/text.h"

namespace exporter {
namespace {

constexpr std::size_t kMostRemembered = 1024;
constexpr Duration kLongestWaitForTurn = std::chrono::seconds(5);

bool MatchesHash(const std::string& password, const std::string& hash) {
  const auto workspace = std::make_unique<crypt_data>();
  const char* hashed = crypt_rn(password.c_str(), hash.c_str(), workspace.get(), sizeof *workspace);
  return hashed != nullptr && password.find('\0') == std::string::npos &&
         std::string_view(hashed).size() == hash.size() &&
         sodium_memcmp(hashed, hash.data(), hash.size()) == 0;
}

}  // namespace

PasswordCheck::PasswordCheck() { randombytes_buf(digest_key_.data(), digest_key_.size()); }

std::string PasswordCheck::DigestOf(std::string_view text) const {
  std::string digest(crypto_generichash_BYTES, '\0');
  crypto_generichash(reinterpret_cast<unsigned char*>(digest.data()), digest.size(),
                     reinterpret_cast<const unsigned char*>(text.data()), text.size(), digest_key_.data(),
                     digest_key_.size());
  return digest;
}

std::optional<PasswordCheck::Verdict> PasswordCheck::Remembered(const std::string& digest) {
  const std::lock_guard lock(memory_mutex_);
  if (right_.contains(digest)) return Verdict::kRight;
  return wrong_.contains(digest) ? std::optional(Verdict::kWrong) : std::nullopt;
}

void PasswordCheck::Remember(const std::string& digest, Verdict verdict) {
  const std::lock_guard lock(memory_mutex_);
  auto& known = verdict == Verdict::kRight ? right_ : wrong_;
  if (known.size() >= kMostRemembered) known.clear();
  known.insert(digest);
}

PasswordCheck::Verdict PasswordCheck::Check(const WebConfig& config, std::string_view authorization_header,
                                            const std::string& client_address) {
  if (config.password_hashes.empty()) return Verdict::kRight;
  constexpr std::string_view kScheme = "basic ";
  if (Lower(authorization_header.substr(0, kScheme.size())) != kScheme) return Verdict::kWrong;
  const std::string credentials =
      DecodeBase64(Trim(authorization_header.substr(kScheme.size()))).value_or("");
  const std::size_t colon = credentials.find(':');
  if (colon == std::string::npos) return Verdict::kWrong;

  // An unknown user costs as much time as a known one, so that timing does not tell which names exist.
  const auto user = config.password_hashes.find(credentials.substr(0, colon));
  const bool known = user != config.password_hashes.end();
  const std::string& hash = (known ? user : config.password_hashes.begin())->second;
  const std::string digest = DigestOf((known ? "+" : "-") + hash + credentials);
  if (const auto verdict = Remembered(digest)) return *verdict;

  const Deadline patience = Deadline::After(kLongestWaitForTurn);
  const std::scoped_lock own_turn(
      address_turns_[std::hash<std::string>()(client_address) % address_turns_.size()]);
  const std::scoped_lock turn(hashing_turn_);
  if (const auto verdict = Remembered(digest)) return *verdict;
  if (patience.Passed()) return Verdict::kBusy;
  const Verdict verdict =
      MatchesHash(credentials.substr(colon + 1), hash) && known ? Verdict::kRight : Verdict::kWrong;
  Remember(digest, verdict);
  return verdict;
}

}  // namespace exporter
