#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

namespace exporter {

// Owns a file descriptor.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();
  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }

 private:
  int number_;
};

inline constexpr std::size_t kMaxFileBytes = std::size_t{16} << 20;

// Reads to the end, as files in /proc and /sys need. Nothing, with errno set, if the file cannot be read,
// would block or is larger than `max_bytes`.
std::optional<std::string> TryReadFile(const std::string& path, std::size_t max_bytes = kMaxFileBytes);

// The same, but throws Error(kRead) naming the path and the cause.
std::string ReadFile(const std::string& path, std::size_t max_bytes = kMaxFileBytes);

}  // namespace exporter
