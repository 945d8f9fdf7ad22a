#include "web/connection.h"

#include <fcntl.h>
#include <netdb.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace exporter {

void Connections::Close(Entry& entry) {
  shutdown(entry.socket, SHUT_RDWR);
  entry.closed = true;
}

void Connections::MakeRoom(bool asked, std::ptrdiff_t most) {
  const auto of_this_kind = [asked](const Entry& entry) { return !entry.closed && entry.asked == asked; };
  if (std::ranges::count_if(entries_, of_this_kind) >= most)
    Close(*std::ranges::find_if(entries_, of_this_kind));
}

Connections::Handle Connections::Add(int socket) {
  const std::lock_guard lock(mutex_);
  MakeRoom(false, kMostWaiting);
  const auto entry = entries_.insert(entries_.end(), {socket});
  if (closing_) Close(*entry);
  return entry;
}

void Connections::MarkAsked(Handle entry) {
  const std::lock_guard lock(mutex_);
  MakeRoom(true, kMostAnswered);
  entry->asked = true;
}

void Connections::Remove(Handle entry) {
  const std::lock_guard lock(mutex_);
  entries_.erase(entry);
}

void Connections::CloseAll() {
  const std::lock_guard lock(mutex_);
  closing_ = true;
  std::ranges::for_each(entries_, Close);
}

Connection::Connection(Descriptor socket, const WebConfig& config, Connections& all)
    : socket_(std::move(socket)), all_(all), entry_(all.Add(socket_.get())), tls_(nullptr, SSL_free) {
  fcntl(socket_.get(), F_SETFL, O_NONBLOCK);
  if (!config.tls) return;
  tls_.reset(SSL_new(config.tls.get()));
  if (!tls_) {
    shutdown(socket_.get(), SHUT_RDWR);
    return;
  }
  SSL_set_fd(tls_.get(), socket_.get());
  SSL_set_accept_state(tls_.get());
}

Connection::~Connection() {
  if (tls_) SSL_shutdown(tls_.get());
  all_.Remove(entry_);
}

template <typename Attempt>
ssize_t Connection::Transfer(short plain_event, Attempt attempt) {
  while (!deadline_.Passed()) {
    const ssize_t result = attempt();
    if (result > 0) return result;
    pollfd wait{socket_.get(), plain_event, 0};
    if (tls_) {
      const int error = SSL_get_error(tls_.get(), static_cast<int>(result));
      if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) break;
      wait.events = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (result == 0 || (errno != EAGAIN && errno != EINTR)) {
      break;
    }
    poll(&wait, 1, static_cast<int>(deadline_.Left().count()));
  }
  return -1;
}

ssize_t Connection::Read(char* data, std::size_t size) {
  // cpp-httplib reads its lines a byte at a time.
  if (consumed_ == received_.size()) {
    if (received_.size() >= kMaxRequestBytes) return -1;
    std::array<char, 4096> buffer;
    const ssize_t length = Transfer(POLLIN, [&]() -> ssize_t {
      return tls_ ? SSL_read(tls_.get(), buffer.data(), buffer.size())
                  : recv(socket(), buffer.data(), buffer.size(), 0);
    });
    if (length < 0) return -1;
    received_.append(buffer.data(), length);
  }
  const std::size_t copied = received_.copy(data, size, consumed_);
  consumed_ += copied;
  return static_cast<ssize_t>(copied);
}

ssize_t Connection::Write(const char* data, std::size_t size) {
  return Transfer(POLLOUT, [&]() -> ssize_t {
    return tls_ ? SSL_write(tls_.get(), data, static_cast<int>(size))
                : send(socket(), data, size, MSG_NOSIGNAL);
  });
}

void Connection::RequestArrived() {
  deadline_ = Deadline::After(kReplyTime);
  all_.MarkAsked(entry_);
}

std::string Connection::ClientAddress() const {
  sockaddr_storage address{};
  socklen_t length = sizeof address;
  std::array<char, NI_MAXHOST> host{};
  if (getpeername(socket(), reinterpret_cast<sockaddr*>(&address), &length) == 0) {
    getnameinfo(reinterpret_cast<sockaddr*>(&address), length, host.data(), host.size(), nullptr, 0,
                NI_NUMERICHOST);
  }
  return host.data();
}

}  // namespace exporter
