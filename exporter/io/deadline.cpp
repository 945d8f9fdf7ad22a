#include "io/deadline.h"

#include <condition_variable>
#include <mutex>

namespace exporter {

bool SleepUntil(const Deadline& deadline) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(lock, deadline.stop, deadline.at, [] { return false; });
  return !deadline.stop.stop_requested();
}

}  // namespace exporter
