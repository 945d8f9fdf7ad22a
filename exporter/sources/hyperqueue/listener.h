#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <thread>

#include "io/deadline.h"
#include "sources/hyperqueue/connection.h"
#include "sources/hyperqueue/window.h"

namespace exporter::hyperqueue {

// Receives the workers' overviews, which they send for as long as it lives. It has a thread that does
// nothing else, because the server buffers without limit for a slow reader.
class Listener {
 public:
  Listener(const Access& access, const Deadline& deadline);

  // Waits until the running workers have a window to close, as long as that can be expected to take.
  void WaitForLoads(std::span<const Worker> workers, Deadline deadline);

  // Closes the windows of the running workers that still report, and forgets all others.
  // Throws what ended the stream, if it has ended.
  Readings Collect(std::span<const Worker> workers);

 private:
  struct Reporter {
    Window window;
    Clock::time_point heard;
  };

  void Listen(const std::stop_token& stop);

  Layout layout_;
  std::optional<Connection> connection_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::map<std::uint32_t, Reporter> reporters_;
  std::exception_ptr failure_;
  std::jthread thread_;
};

}  // namespace exporter::hyperqueue
