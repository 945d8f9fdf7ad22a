#pragma once

// Joins the readings of the Kubernetes metrics API to YuniKorn's pods. A reading names its pod but gives
// no UID, so it takes some care to be sure that it is the pod's, and all of it.

#include <cstddef>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "io/json.h"
#include "model/snapshot.h"

namespace exporter::yunikorn {

// The `usage` of a container or a node.
Amounts ReadUsage(const Json& usage);

// Whether an item of the API is recent enough to stand for the present.
bool IsFresh(const Json& item, double now_seconds);

class PodUsage {
 public:
  void StartPoll();
  void Expect(const Allocation& pod, std::optional<double> since_seconds);
  // Takes one PodMetrics item, after all pods are expected.
  void Read(const Json& item, double now_seconds);
  void Apply(std::vector<Node>& nodes) const;

 private:
  struct Pod {
    std::optional<double> since_seconds;  // Unset if unknown, or if two pods have this name.
    Amounts used;
  };
  struct LastReading {
    double timestamp_seconds = 0;
    std::size_t containers = 0;
    bool lacks_container = false;
  };

  bool LacksContainer(const std::string& key, double timestamp_seconds, std::size_t containers);

  // Both by "namespace/name". The second outlives a poll, and only has pods of several containers.
  std::unordered_map<std::string, Pod> pods_;
  std::unordered_map<std::string, LastReading> last_readings_;
};

}  // namespace exporter::yunikorn
