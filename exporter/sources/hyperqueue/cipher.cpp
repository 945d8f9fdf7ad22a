#include "sources/hyperqueue/cipher.h"

#include "io/error.h"
#include "model/text.h"
#include "sources/hyperqueue/reader.h"
#include "sources/hyperqueue/writer.h"

namespace exporter::hyperqueue {
namespace {

constexpr std::string_view kClientRole = "hq-client";
constexpr std::string_view kServerRole = "hq-server";
constexpr std::uint32_t kHandshakeVersion = 0;
constexpr std::size_t kHeaderBytes = crypto_secretstream_xchacha20poly1305_HEADERBYTES;
constexpr std::size_t kSealBytes = crypto_secretstream_xchacha20poly1305_ABYTES;

enum Mode : std::uint8_t { kPlain, kEncrypted, kRefusal };

const unsigned char* Unsigned(const char* bytes) { return reinterpret_cast<const unsigned char*>(bytes); }
unsigned char* Unsigned(char* bytes) { return reinterpret_cast<unsigned char*>(bytes); }

[[noreturn]] void FailAuthentication(const std::string& cause) {
  throw Error(Reason::kAuth, cause,
              "The access file is not this server's. Set `server_dir` to the running server's folder, or "
              "copy its access file again.");
}

void CheckMode(std::uint32_t mode, bool has_key) {
  if (mode == kPlain && has_key) FailAuthentication("the server uses no key, but the access file has one");
  if (mode == kEncrypted && !has_key)
    FailAuthentication("the server wants a key, but the access file has none");
}

}  // namespace

Cipher::Challenge Cipher::RandomChallenge() {
  if (sodium_init() < 0) throw Error(Reason::kOther, "cannot start libsodium");
  Challenge challenge{};
  randombytes_buf(challenge.data(), challenge.size());
  return challenge;
}

std::string Cipher::Greeting() const {
  const std::string mode = key_ ? EncodeU32(kEncrypted) + EncodeText(challenge_) : EncodeU32(kPlain);
  return EncodeU32(kHandshakeVersion) + EncodeText(kClientRole) + mode;
}

std::string Cipher::Answer(std::string_view server_greeting) {
  Reader reader(server_greeting, "greeting");
  if (reader.U32() != kHandshakeVersion) reader.Fail("it is of an unknown version");
  if (reader.Text() != kServerRole) reader.Fail("it is not from a server's port for clients");
  CheckMode(reader.Variant(kRefusal), key_.has_value());
  const std::string_view challenge = key_ ? reader.Text() : "";
  reader.End();
  if (!key_) return EncodeU32(kPlain);

  if (challenge.size() != challenge_.size()) reader.Fail("its challenge has the wrong length");
  std::string header(kHeaderBytes, '\0');
  crypto_secretstream_xchacha20poly1305_init_push(&sending_, Unsigned(header.data()), key_->data());
  const std::string proof = Push(std::string(kClientRole).append(challenge));
  return EncodeU32(kEncrypted) + EncodeText(proof) + EncodeText(header);
}

void Cipher::Verify(std::string_view server_answer) {
  Reader reader(server_answer, "answer to our greeting");
  const std::uint32_t mode = reader.Variant(kRefusal + 1);
  if (mode == kRefusal) {
    std::string reason(reader.Text());
    CleanText(reason);
    FailAuthentication("the server refused the connection: " + reason);
  }
  CheckMode(mode, key_.has_value());
  if (key_) {
    const std::string_view proof = reader.Text();
    const std::string_view header = reader.Text();
    if (header.size() != kHeaderBytes) reader.Fail("its header has the wrong length");
    crypto_secretstream_xchacha20poly1305_init_pull(&receiving_, Unsigned(header.data()), key_->data());
    if (Pull(proof) != std::string(kServerRole).append(challenge_)) {
      FailAuthentication("the server has another key than the access file");
    }
  }
  reader.End();
}

std::string Cipher::Seal(const Request& request) {
  return key_ ? Push(request.bytes()) : std::string(request.bytes());
}

std::string Cipher::Open(std::string frame) {
  if (!key_) return frame;
  std::optional<std::string> message = Pull(frame);
  if (!message) {
    throw Error(Reason::kParse, "cannot decrypt a message from HyperQueue",
                "Something on the way to the server changes what it sends.");
  }
  return std::move(*message);
}

std::string Cipher::Push(std::string_view message) {
  std::string sealed(message.size() + kSealBytes, '\0');
  crypto_secretstream_xchacha20poly1305_push(&sending_, Unsigned(sealed.data()), nullptr,
                                             Unsigned(message.data()), message.size(), nullptr, 0,
                                             crypto_secretstream_xchacha20poly1305_TAG_MESSAGE);
  return sealed;
}

std::optional<std::string> Cipher::Pull(std::string_view sealed) {
  if (sealed.size() < kSealBytes) return std::nullopt;
  std::string message(sealed.size() - kSealBytes, '\0');
  const int result =
      crypto_secretstream_xchacha20poly1305_pull(&receiving_, Unsigned(message.data()), nullptr, nullptr,
                                                 Unsigned(sealed.data()), sealed.size(), nullptr, 0);
  return result == 0 ? std::optional(std::move(message)) : std::nullopt;
}

}  // namespace exporter::hyperqueue
