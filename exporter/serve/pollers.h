#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "serve/poller.h"

namespace exporter {

// The running sources. Readers hold a Set, so a reload never takes one from under a request.
class Pollers {
 public:
  struct Set {
    std::vector<std::shared_ptr<Poller>> pollers;
    std::shared_ptr<const PageWriter> writer;
  };

  ~Pollers();

  // Makes what `settings` ask for, keeping each unchanged source with its data and rates. Throws
  // SettingsError, and then nothing has changed.
  Set Prepare(const Settings& settings) const;
  void Run(Set set);

  Set Current() const;

 private:
  mutable std::mutex mutex_;
  Set set_;
};

}  // namespace exporter
