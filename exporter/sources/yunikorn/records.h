#pragma once

// Turns the records of YuniKorn's replies into the model. A record that cannot be read throws
// Error(kParse); one inside it (a node's pod, a child queue) is counted in `skipped` instead.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/json.h"
#include "io/json_stream.h"
#include "model/snapshot.h"

namespace exporter::yunikorn {

// Told of each pod on a node, and of the Unix time since which YuniKorn dates it.
using PodListener = std::function<void(const Allocation& pod, std::optional<double> since_seconds)>;

Node ReadNode(const Json& record, Counts& skipped, const PodListener& listener);

// The root first, then all below it.
std::vector<Queue> ReadQueueTree(const Json& root, const std::string& partition, Counts& skipped);

// Reads lists of applications. Their pods are streamed too, since one application can hold a cluster's.
class ApplicationReader {
 public:
  explicit ApplicationReader(Counts& skipped) : skipped_(skipped) {}

  // For one reply. They refer to this reader and to `partition`.
  std::vector<JsonList> Lists(const std::string& partition);
  std::vector<Job> TakeJobs() { return std::move(jobs_); }

 private:
  // What has been seen of the application whose own record is still to come.
  struct Pods {
    Resources held = ZeroCpuAndMemory();
    double allocated = 0;
    double placeholders = 0;
    double pending = 0;
    std::optional<std::string> name_space;  // Empty if they are in several.
    bool complete = true;
  };

  void ReadHeldPod(const Json& pod);
  void ReadPendingPod(const Json& pod);
  void NoteNamespace(const Json& pod);
  void ReadApplication(const Json& record, const std::string& partition);

  Counts& skipped_;
  Pods pods_;
  std::vector<Job> jobs_;
};

}  // namespace exporter::yunikorn
