#pragma once

#include <sodium.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>

#include "sources/hyperqueue/access.h"
#include "sources/hyperqueue/request.h"

namespace exporter::hyperqueue {

// The client's side of HyperQueue's encryption (crates/tako/src/internal/transfer/auth.rs), with no I/O.
// Each side sends a greeting with a challenge, then an answer that proves it has the key and starts a
// libsodium secretstream. Without a key nothing is proved or encrypted. All methods throw Error.
class Cipher {
 public:
  using Challenge = std::array<char, 16>;
  static Challenge RandomChallenge();

  Cipher(const std::optional<Key>& key, const Challenge& challenge)
      : key_(key), challenge_(challenge.begin(), challenge.end()) {}

  // The handshake, in this order.
  std::string Greeting() const;
  std::string Answer(std::string_view server_greeting);
  void Verify(std::string_view server_answer);

  std::string Seal(const Request& request);
  std::string Open(std::string frame);

 private:
  std::string Push(std::string_view message);
  std::optional<std::string> Pull(std::string_view sealed);

  std::optional<Key> key_;
  std::string challenge_;
  crypto_secretstream_xchacha20poly1305_state sending_{};
  crypto_secretstream_xchacha20poly1305_state receiving_{};
};

}  // namespace exporter::hyperqueue
