#pragma once

#include <memory>
#include <string>
#include <vector>

#include "metrics/page.h"

namespace prometheus {
struct MetricFamily;
}

namespace exporter {

// The exporter's series about itself. Safe on any thread.
class OwnMetrics {
 public:
  OwnMetrics();
  ~OwnMetrics();

  void CountReload(bool worked);
  void CountRequest(int status, double seconds);

  std::vector<prometheus::MetricFamily> Collect() const;
  // In the text format, without the families that `writer` excludes.
  std::string Text(const PageWriter& writer) const;

 private:
  struct Families;
  std::unique_ptr<Families> families_;
};

}  // namespace exporter
