#include "sources/host/gpus/sampler.h"

#include <condition_variable>
#include <mutex>

namespace exporter::host {

struct GpuSampler::Mailbox {
  std::mutex mutex;
  std::condition_variable_any changed;
  bool report_wanted = false;
  bool stop_wanted = false;
  bool stopped = false;
  GpuReport report;
};

GpuSampler::GpuSampler(std::string vendor, std::unique_ptr<GpuDriver> driver)
    : vendor_(std::move(vendor)),
      mailbox_(std::make_shared<Mailbox>()),
      thread_(Serve, mailbox_, std::move(driver)) {}

GpuSampler::~GpuSampler() {
  std::unique_lock lock(mailbox_->mutex);
  mailbox_->stop_wanted = true;
  mailbox_->changed.notify_all();
  const bool stopped =
      mailbox_->changed.wait_for(lock, std::chrono::milliseconds(500), [&] { return mailbox_->stopped; });
  lock.unlock();
  stopped ? thread_.join() : thread_.detach();
}

void GpuSampler::Serve(const std::shared_ptr<Mailbox>& mailbox, std::unique_ptr<GpuDriver> driver) {
  std::unique_lock lock(mailbox->mutex);
  while (!mailbox->stop_wanted) {
    const bool reporting = mailbox->report_wanted;
    lock.unlock();
    const Duration pause = driver->Sample();
    GpuReport report = reporting ? driver->Report() : GpuReport();
    lock.lock();
    if (reporting) {
      mailbox->report = std::move(report);
      mailbox->report_wanted = false;
      mailbox->changed.notify_all();
    }
    mailbox->changed.wait_for(lock, pause, [&] { return mailbox->report_wanted || mailbox->stop_wanted; });
  }
  lock.unlock();
  driver.reset();
  lock.lock();
  mailbox->stopped = true;
  mailbox->changed.notify_all();
}

GpuReport GpuSampler::Report(const Deadline& deadline) {
  std::unique_lock lock(mailbox_->mutex);
  const bool still_hung = std::exchange(mailbox_->report_wanted, true);
  mailbox_->changed.notify_all();
  const bool answered = !still_hung && mailbox_->changed.wait_until(lock, deadline.stop, deadline.at,
                                                                    [&] { return !mailbox_->report_wanted; });
  GpuReport report = mailbox_->report;
  for (GpuDevice& device : report.devices) {
    if (!answered) device = device.NamesOnly();
    // The driver's window began when it woke, not at the last poll.
    if (missed_last_) device.gpu.utilization = device.gpu.compute_activity = {};
  }
  missed_last_ = !answered;
  if (!answered) {
    report.problem = {"the " + vendor_ + " GPU driver does not answer",
                      "Look for GPU errors in the kernel's log."};
  }
  return report;
}

}  // namespace exporter::host
