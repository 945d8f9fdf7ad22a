#include "sources/hyperqueue/connection.h"

#include <fmt/format.h>

#include "io/error.h"
#include "sources/hyperqueue/reader.h"
#include "sources/hyperqueue/writer.h"

namespace exporter::hyperqueue {
namespace {

constexpr std::size_t kMaxHandshakeBytes = 1024;
constexpr std::size_t kMaxFrameBytes = std::size_t{128} << 20;  // The server's own limit.

}  // namespace

Connection::Connection(const Access& access, const Deadline& deadline)
    : socket_(access, deadline), cipher_(access.key, Cipher::RandomChallenge()) {
  WriteFrame(cipher_.Greeting(), deadline);
  WriteFrame(cipher_.Answer(ReadFrame(kMaxHandshakeBytes, deadline)), deadline);
  cipher_.Verify(ReadFrame(kMaxHandshakeBytes, deadline));
}

void Connection::Send(const Request& request, const Deadline& deadline) {
  WriteFrame(cipher_.Seal(request), deadline);
}

std::string Connection::Receive(const Deadline& deadline) {
  return cipher_.Open(ReadFrame(kMaxFrameBytes, deadline));
}

void Connection::WriteFrame(std::string_view bytes, const Deadline& deadline) {
  socket_.Write(EncodeU32(static_cast<std::uint32_t>(bytes.size())).append(bytes), deadline);
}

std::string Connection::ReadFrame(std::size_t max_bytes, const Deadline& deadline) {
  const std::size_t length = Reader(socket_.Read(4, deadline), "frame").U32();
  if (length > max_bytes) {
    throw Error(Reason::kLimit,
                fmt::format("{} is not a HyperQueue server: it began a message of more than {} bytes",
                            socket_.address(), max_bytes),
                "Another program has the port in the access file. Start the HyperQueue server again.");
  }
  return socket_.Read(length, deadline);
}

}  // namespace exporter::hyperqueue
