#pragma once

#include <array>
#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_set>

#include "web/web_config.h"

namespace exporter {

// Checks Basic credentials against bcrypt hashes. That is slow on purpose, so answers are remembered and
// new ones are worked out one at a time: wrong passwords can take one core, and delay nobody known.
class PasswordCheck {
 public:
  enum class Verdict : std::uint8_t { kRight, kWrong, kBusy };

  PasswordCheck();
  Verdict Check(const WebConfig& config, std::string_view authorization_header,
                const std::string& client_address);

 private:
  std::string DigestOf(std::string_view text) const;
  std::optional<Verdict> Remembered(const std::string& digest);
  void Remember(const std::string& digest, Verdict verdict);

  std::array<unsigned char, 32> digest_key_{};
  std::mutex memory_mutex_;
  std::unordered_set<std::string> right_;
  std::unordered_set<std::string> wrong_;
  // A client first queues behind its own address, so that one address cannot fill the queue for hashing.
  std::array<std::mutex, 64> address_turns_;
  std::mutex hashing_turn_;
};

}  // namespace exporter
