#pragma once

#include <sys/types.h>

#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <string>

#include "io/deadline.h"
#include "io/files.h"
#include "web/web_config.h"

struct ssl_st;

namespace exporter {

// The open connections. Those yet to send their request and those being answered each have a limit, past
// which the oldest of that kind is closed. So idle clients cannot keep a scraper out, nor cut its reply
// short.
class Connections {
 public:
  static constexpr std::ptrdiff_t kMostWaiting = 256;
  static constexpr std::ptrdiff_t kMostAnswered = 512;

  struct Entry {
    int socket = -1;
    bool asked = false;
    bool closed = false;
  };
  using Handle = std::list<Entry>::iterator;

  Handle Add(int socket);
  void MarkAsked(Handle entry);
  void Remove(Handle entry);
  // Those open now, and any that come later.
  void CloseAll();

 private:
  static void Close(Entry& entry);
  void MakeRoom(bool asked, std::ptrdiff_t most);

  std::mutex mutex_;
  std::list<Entry> entries_;  // Oldest first.
  bool closing_ = false;
};

// One client, for one request. cpp-httplib limits only each read, so that a client who sends a byte a second
// would hold a thread for ever; here the whole request, and the whole reply, have a deadline.
class Connection {
 public:
  static constexpr std::size_t kMaxRequestBytes = 32768;
  static constexpr Duration kRequestTime = std::chrono::seconds(10);
  static constexpr Duration kReplyTime = std::chrono::seconds(120);

  Connection(Descriptor socket, const WebConfig& config, Connections& all);
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection();

  // Both return -1 on failure or past a limit. TLS is negotiated by the first read.
  ssize_t Read(char* data, std::size_t size);
  ssize_t Write(const char* data, std::size_t size);
  void RequestArrived();

  int socket() const { return socket_.get(); }
  std::string ClientAddress() const;

 private:
  template <typename Attempt>
  ssize_t Transfer(short plain_event, Attempt attempt);

  Descriptor socket_;
  Connections& all_;
  Connections::Handle entry_;
  std::unique_ptr<ssl_st, void (*)(ssl_st*)> tls_;
  Deadline deadline_ = Deadline::After(kRequestTime);
  std::string received_;
  std::size_t consumed_ = 0;
};

}  // namespace exporter
