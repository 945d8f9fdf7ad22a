#pragma once

#include <memory>
#include <string>
#include <thread>

#include "sources/host/gpus/driver.h"

namespace exporter::host {

// Runs a driver on a thread of its own. A call into a hung GPU driver cannot be interrupted, so that thread
// is waited for only briefly, also at the end.
class GpuSampler {
 public:
  GpuSampler(std::string vendor, std::unique_ptr<GpuDriver> driver);
  GpuSampler(const GpuSampler&) = delete;
  GpuSampler& operator=(const GpuSampler&) = delete;
  ~GpuSampler();

  // If the driver does not answer in time: the GPUs last seen, with no readings, and a problem.
  GpuReport Report(const Deadline& deadline);

 private:
  struct Mailbox;
  static void Serve(const std::shared_ptr<Mailbox>& mailbox, std::unique_ptr<GpuDriver> driver);

  std::string vendor_;
  std::shared_ptr<Mailbox> mailbox_;
  std::thread thread_;
  bool missed_last_ = false;
};

}  // namespace exporter::host
