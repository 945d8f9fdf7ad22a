#include "serve/pollers.h"

#include <algorithm>

namespace exporter {

// All at once, so that no source waits for another to stop.
Pollers::~Pollers() {
  for (const auto& poller : set_.pollers) poller->RequestStop();
}

Pollers::Set Pollers::Prepare(const Settings& settings) const {
  const Set running = Current();
  Set set{.writer = std::make_shared<const PageWriter>(settings.exclude_metrics)};
  for (const SourceSettings& source : settings.sources) {
    // Made in any case, because that is what checks the source's own settings.
    auto poller = std::make_shared<Poller>(source);
    const auto same = std::ranges::find_if(running.pollers,
                                           [&](const auto& old) { return old->settings().SameAs(source); });
    set.pollers.push_back(same == running.pollers.end() ? poller : *same);
  }
  return set;
}

void Pollers::Run(Set set) {
  for (const auto& poller : set.pollers) poller->Start(set.writer);
  const std::lock_guard lock(mutex_);
  std::swap(set_, set);
}

Pollers::Set Pollers::Current() const {
  const std::lock_guard lock(mutex_);
  return set_;
}

}  // namespace exporter
