#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "io/deadline.h"
#include "io/files.h"
#include "sources/hyperqueue/access.h"

struct addrinfo;

namespace exporter::hyperqueue {

// A TCP connection to the server. All methods throw Error, after which it is of no more use.
class Socket {
 public:
  Socket(const Access& access, const Deadline& deadline);

  void Write(std::string_view bytes, const Deadline& deadline);
  std::string Read(std::size_t count, const Deadline& deadline);
  const std::string& address() const { return address_; }

 private:
  // Returns 0, or the errno of the failure.
  int Connect(const addrinfo& target, const Deadline& deadline);
  bool Wait(short events, const Deadline& deadline) const;
  [[noreturn]] void Fail(std::string_view action, int cause) const;

  std::string address_;
  Descriptor descriptor_;
};

}  // namespace exporter::hyperqueue
