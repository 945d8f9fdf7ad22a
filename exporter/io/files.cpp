#include "io/files.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "io/error.h"

namespace exporter {

Descriptor::~Descriptor() {
  const int cause = errno;  // Callers read it after their descriptors have closed.
  if (number_ >= 0) close(number_);
  errno = cause;
}

std::optional<std::string> TryReadFile(const std::string& path, std::size_t max_bytes) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  if (!file) return std::nullopt;
  std::string text;
  std::array<char, 16384> buffer;
  while (text.size() <= max_bytes) {
    const ssize_t length = read(file.get(), buffer.data(), buffer.size());
    if (length < 0) return std::nullopt;
    if (length == 0) return text;
    text.append(buffer.data(), length);
  }
  errno = EFBIG;
  return std::nullopt;
}

std::string ReadFile(const std::string& path, std::size_t max_bytes) {
  std::optional<std::string> text = TryReadFile(path, max_bytes);
  if (!text) {
    const std::string cause = std::generic_category().message(errno);
    throw Error(Reason::kRead, "cannot read " + path + ": " + cause);
  }
  return std::move(*text);
}

}  // namespace exporter
