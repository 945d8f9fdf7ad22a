#include "sources/hyperqueue/socket.h"

#include <fmt/format.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <memory>
#include <system_error>

#include "io/error.h"

namespace exporter::hyperqueue {
namespace {

using Addresses = std::unique_ptr<addrinfo, decltype(&freeaddrinfo)>;

Addresses Resolve(const Access& access) {
  const addrinfo wanted{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (const int failure = getaddrinfo(access.host.c_str(), access.port.c_str(), &wanted, &found)) {
    throw Error(Reason::kConnect,
                fmt::format("cannot find HyperQueue at {}: {}", access.Address(), gai_strerror(failure)),
                "Run the exporter where the server's host name resolves, or start the server with --host.");
  }
  return {found, freeaddrinfo};
}

// The event stream has no heartbeat, so only the kernel can notice that the server's machine has gone.
void KeepAlive(int socket) {
  const auto set = [&](int level, int option, int value) {
    setsockopt(socket, level, option, &value, sizeof value);
  };
  set(SOL_SOCKET, SO_KEEPALIVE, 1);
  set(IPPROTO_TCP, TCP_KEEPIDLE, 30);
  set(IPPROTO_TCP, TCP_KEEPINTVL, 5);
}

}  // namespace

Socket::Socket(const Access& access, const Deadline& deadline) : address_(access.Address()) {
  const Addresses addresses = Resolve(access);
  int failure = 0;
  for (const addrinfo* target = addresses.get(); target != nullptr; target = target->ai_next) {
    failure = Connect(*target, target->ai_next != nullptr ? deadline.Share(2) : deadline);
    if (failure == 0) return;
  }
  Fail("connect to", failure);
}

void Socket::Write(std::string_view bytes, const Deadline& deadline) {
  while (!bytes.empty()) {
    if (!Wait(POLLOUT, deadline)) Fail("write to", ETIMEDOUT);
    const ssize_t sent = send(descriptor_.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN) Fail("write to", errno);
    if (sent > 0) bytes.remove_prefix(static_cast<std::size_t>(sent));
  }
}

std::string Socket::Read(std::size_t count, const Deadline& deadline) {
  // Memory follows the bytes that arrive, not the length that was announced.
  constexpr std::size_t kStepBytes = std::size_t{1} << 20;
  std::string bytes;
  for (std::size_t filled = 0; filled < count;) {
    if (!Wait(POLLIN, deadline)) Fail("read from", ETIMEDOUT);
    bytes.resize(std::min(count, filled + kStepBytes));
    const ssize_t received = recv(descriptor_.get(), bytes.data() + filled, bytes.size() - filled, 0);
    if (received == 0) Fail("read from", ECONNRESET);
    if (received < 0 && errno != EAGAIN) Fail("read from", errno);
    if (received > 0) filled += static_cast<std::size_t>(received);
  }
  return bytes;
}

int Socket::Connect(const addrinfo& target, const Deadline& deadline) {
  descriptor_ = Descriptor(socket(target.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  if (!descriptor_) return errno;
  KeepAlive(descriptor_.get());
  if (connect(descriptor_.get(), target.ai_addr, target.ai_addrlen) != 0 && errno != EINPROGRESS)
    return errno;
  if (!Wait(POLLOUT, deadline)) return ETIMEDOUT;
  int failure = 0;
  socklen_t size = sizeof failure;
  return getsockopt(descriptor_.get(), SOL_SOCKET, SO_ERROR, &failure, &size) == 0 ? failure : errno;
}

bool Socket::Wait(short events, const Deadline& deadline) const {
  const std::stop_callback wake(deadline.stop, [this] { shutdown(descriptor_.get(), SHUT_RDWR); });
  pollfd waiting{.fd = descriptor_.get(), .events = events};
  while (!deadline.Passed()) {
    const auto milliseconds = static_cast<int>(std::min<Duration::rep>(deadline.Left().count(), INT_MAX));
    if (poll(&waiting, 1, milliseconds) > 0) return true;
  }
  return false;
}

void Socket::Fail(std::string_view action, int cause) const {
  throw Error(
      cause == ETIMEDOUT ? Reason::kTimeout : Reason::kConnect,
      fmt::format("cannot {} HyperQueue at {}: {}", action, address_, std::generic_category().message(cause)),
      "Check with `hq server info` that the server runs; one that was killed leaves its access file "
      "behind.");
}

}  // namespace exporter::hyperqueue
