#pragma once

#include <algorithm>
#include <chrono>
#include <stop_token>

namespace exporter {

using Clock = std::chrono::steady_clock;
using Duration = std::chrono::milliseconds;

inline double Seconds(Clock::duration duration) { return std::chrono::duration<double>(duration).count(); }

inline double UnixSeconds() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

// When work must end: at a time, or as soon as the exporter is told to stop.
struct Deadline {
  Clock::time_point at;
  std::stop_token stop;

  static Deadline After(Duration duration, std::stop_token stop = {}) {
    return {Clock::now() + duration, std::move(stop)};
  }
  Duration Left() const { return std::max(Duration(0), std::chrono::ceil<Duration>(at - Clock::now())); }
  bool Passed() const { return stop.stop_requested() || Clock::now() >= at; }
  // For one of several attempts: an equal share of the time left.
  Deadline Share(std::size_t attempts) const {
    return After(Left() / std::max<Duration::rep>(1, static_cast<Duration::rep>(attempts)), stop);
  }
};

// Sleeps until the deadline; false if told to stop.
bool SleepUntil(const Deadline& deadline);

}  // namespace exporter
