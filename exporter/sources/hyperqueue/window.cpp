#include "sources/hyperqueue/window.h"

#include <algorithm>
#include <tuple>

namespace exporter::hyperqueue {
namespace {

bool SameDevices(const Overview& one, const Overview& other) {
  return one.cpus.size() == other.cpus.size() &&
         std::equal(one.gpus.begin(), one.gpus.end(), other.gpus.begin(), other.gpus.end(),
                    [](const GpuLoad& left, const GpuLoad& right) { return left.address == right.address; });
}

// The positions of resources differ from one overview to the next; their names do not.
auto IdentityOf(const Hold& hold, const Overview& overview) {
  return std::tie(hold.task.job, hold.task.task, hold.index, overview.resources[hold.resource]);
}

}  // namespace

void Window::Add(Overview overview) {
  std::sort(overview.holds.begin(), overview.holds.end(), [&](const Hold& left, const Hold& right) {
    return IdentityOf(left, overview) < IdentityOf(right, overview);
  });
  const bool continues = latest_ && SameDevices(*latest_, overview);
  if (continues) MarkSteady(overview);
  latest_ = std::move(overview);
  reading_.reset();
  if (continues) {
    AddLoads();
  } else {
    gpu_was_busy_.assign(latest_->gpus.size(), false);
    Open();
  }
}

std::shared_ptr<const Reading> Window::Close() {
  if (reading_ || !latest_) return reading_;
  Reading reading{.overview = *latest_};
  if (HasLoads()) reading.opened_seconds = opened_seconds_;
  const auto mean = [&](double sum) { return HasLoads() ? sum / static_cast<double>(samples_) : kNoLoad; };
  std::transform(cpu_sums_.begin(), cpu_sums_.end(), reading.overview.cpus.begin(), mean);
  for (std::size_t gpu = 0; gpu < gpu_sums_.size(); ++gpu) {
    reading.overview.gpus[gpu].busy = gpu_was_busy_[gpu] ? mean(gpu_sums_[gpu]) : kNoLoad;
  }
  reading_ = std::make_shared<const Reading>(std::move(reading));
  Open();
  return reading_;
}

void Window::Open() {
  opened_seconds_ = latest_->seconds;
  samples_ = 0;
  cpu_sums_.assign(latest_->cpus.size(), 0);
  gpu_sums_.assign(latest_->gpus.size(), 0);
}

void Window::MarkSteady(Overview& next) const {
  auto before = latest_->holds.begin();
  const auto end = latest_->holds.end();
  for (Hold& hold : next.holds) {
    const auto identity = IdentityOf(hold, next);
    while (before != end && IdentityOf(*before, *latest_) < identity) ++before;
    hold.steady =
        before != end && IdentityOf(*before, *latest_) == identity && (samples_ == 0 || before->steady);
  }
}

void Window::AddLoads() {
  ++samples_;
  for (std::size_t cpu = 0; cpu < cpu_sums_.size(); ++cpu) cpu_sums_[cpu] += latest_->cpus[cpu];
  for (std::size_t gpu = 0; gpu < gpu_sums_.size(); ++gpu) {
    gpu_sums_[gpu] += latest_->gpus[gpu].busy;
    if (latest_->gpus[gpu].busy > 0) gpu_was_busy_[gpu] = true;
  }
}

}  // namespace exporter::hyperqueue
