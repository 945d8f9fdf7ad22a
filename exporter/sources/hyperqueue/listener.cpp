#include "sources/hyperqueue/listener.h"

#include <algorithm>
#include <limits>

#include "io/error.h"

namespace exporter::hyperqueue {
namespace {

constexpr double kMaxLagSeconds = 10;

// Notices events that are old on arrival, without needing our clock to agree with the server's.
class LagCheck {
 public:
  void Arrived(double server_seconds) {
    const double offset = Seconds(Clock::now().time_since_epoch()) - server_seconds;
    least_offset_ = std::min(least_offset_, offset);
    if (offset - least_offset_ > kMaxLagSeconds) {
      throw Error(Reason::kTimeout, "HyperQueue's events arrive late, so the connection was closed",
                  "If this repeats, give the exporter more CPU time or a faster link to the server.");
    }
  }

 private:
  double least_offset_ = std::numeric_limits<double>::infinity();
};

}  // namespace

Listener::Listener(const Access& access, const Deadline& deadline)
    : layout_(access.layout), connection_(std::in_place, access, deadline) {
  connection_->Send(Request::Events(), deadline);
  thread_ = std::jthread([this](const std::stop_token& stop) { Listen(stop); });
}

void Listener::WaitForLoads(std::span<const Worker> workers, Deadline deadline) {
  deadline.at = std::min(deadline.at, Clock::now() + kUsualMaxSilence);
  std::unique_lock lock(mutex_);
  for (const Worker& worker : workers) {
    if (worker.end || worker.MaxSilenceSeconds() > Seconds(kUsualMaxSilence)) continue;
    changed_.wait_until(lock, deadline.stop, deadline.at,
                        [&] { return failure_ || reporters_[worker.id].window.HasLoads(); });
  }
}

Readings Listener::Collect(std::span<const Worker> workers) {
  const std::lock_guard lock(mutex_);
  if (failure_) std::rethrow_exception(failure_);
  Readings readings;
  for (const Worker& worker : workers) {
    const auto found = reporters_.find(worker.id);
    if (worker.end || found == reporters_.end()) continue;
    Reporter& reporter = found->second;
    auto reading = reporter.window.Close();
    if (reading && Seconds(Clock::now() - reporter.heard) <= worker.MaxSilenceSeconds()) {
      readings.emplace(worker.id, std::move(reading));
    }
  }
  std::erase_if(reporters_, [&](const auto& entry) { return !readings.contains(entry.first); });
  return readings;
}

void Listener::Listen(const std::stop_token& stop) {
  const Deadline until_stopped{Clock::time_point::max(), stop};
  LagCheck lag;
  try {
    while (true) {
      std::optional<Overview> overview = DecodeEvent(connection_->Receive(until_stopped), layout_);
      if (!overview) continue;
      lag.Arrived(overview->seconds);
      const std::lock_guard lock(mutex_);
      Reporter& reporter = reporters_[overview->worker];
      reporter.heard = Clock::now();
      reporter.window.Add(std::move(*overview));
      changed_.notify_all();
    }
  } catch (const std::exception&) {
    connection_.reset();  // At once, or the server would buffer until the next poll.
    const std::lock_guard lock(mutex_);
    failure_ = std::current_exception();
    changed_.notify_all();
  }
}

}  // namespace exporter::hyperqueue
