// The stream that cuts records out of JSON, and the readers of YARN's replies and of the usage feed.

#include <cstdint>
#include <cstdlib>

#include "bridge/feed.h"
#include "io/error.h"
#include "model/finish.h"
#include "sources/yarn/applications.h"
#include "sources/yarn/containers.h"
#include "sources/yarn/nodes.h"
#include "sources/yarn/queues.h"

namespace exporter {
namespace {

// How many records were read, or -1 if the reply was refused.
double ReadInPieces(std::string_view text, std::size_t step) {
  Snapshot snapshot;
  yarn::QueueTree tree;
  std::vector<JsonList> lists = tree.Lists();
  lists.push_back(
      {"nodes.node", [&](const Json& node) { snapshot.nodes.push_back(yarn::ReadNode(node, "http", 2)); }});
  lists.push_back(
      {"apps.app", [&](const Json& app) { snapshot.jobs.push_back(yarn::ReadJob(app).value_or(Job())); }});
  try {
    JsonStream stream(lists);
    for (std::size_t at = 0; at < text.size(); at += step) stream.Feed(text.substr(at, step));
    const JsonDocument rest = stream.Finish();
    if (rest["scheduler"].Present()) tree.Finish(rest.root(), snapshot);
    if (rest["containers"].Present())
      snapshot.nodes.push_back({.allocations = yarn::ReadContainers(rest.root()).allocations});
    if (rest["version"].Present()) {
      Feed earlier = ReadFeed(rest.root(), "yarn", nullptr);
      earlier.sampled_at_seconds -= 1;
      ReadFeed(rest.root(), "yarn", &earlier);
    }
  } catch (const Error&) {
    return -1;
  }
  yarn::ExpandQueueNames(snapshot);
  Finish(snapshot);
  return static_cast<double>(snapshot.nodes.size() + snapshot.jobs.size() + snapshot.queues.size());
}

}  // namespace
}  // namespace exporter

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text(reinterpret_cast<const char*>(data), size);
  // Where the network cuts a reply must make no difference.
  if (exporter::ReadInPieces(text, size + 1) != exporter::ReadInPieces(text, size % 70 + 1)) std::abort();
  return 0;
}
