#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "io/deadline.h"
#include "sources/hyperqueue/access.h"
#include "sources/hyperqueue/cipher.h"
#include "sources/hyperqueue/request.h"
#include "sources/hyperqueue/socket.h"

namespace exporter::hyperqueue {

// An authenticated connection that can send nothing but a Request. All methods throw Error, after which
// it is of no more use.
class Connection {
 public:
  Connection(const Access& access, const Deadline& deadline);

  void Send(const Request& request, const Deadline& deadline);
  std::string Receive(const Deadline& deadline);

 private:
  void WriteFrame(std::string_view bytes, const Deadline& deadline);
  std::string ReadFrame(std::size_t max_bytes, const Deadline& deadline);

  Socket socket_;
  Cipher cipher_;
};

}  // namespace exporter::hyperqueue
