// The input is one object that holds each kind of reply: `nodes`, `queues`, `items` of the metrics API, and,
// since they are streamed from the root, the fields of an application.

#include <cstddef>
#include <cstdint>
#include <string>

#include "model/finish.h"
#include "sources/source.h"
#include "sources/yunikorn/pod_usage.h"
#include "sources/yunikorn/records.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace exporter;
  const std::string text(reinterpret_cast<const char*>(data), size);
  const std::string partition = "default";
  Snapshot snapshot;

  ReadPart(snapshot, "jobs", [&] {
    yunikorn::ApplicationReader reader(snapshot.skipped);
    JsonStream stream(reader.Lists(partition));
    stream.Feed("[" + text + "]");
    snapshot.jobs = reader.TakeJobs();
  });
  ReadPart(snapshot, "rest", [&] {
    const JsonDocument replies(text);
    snapshot.queues = yunikorn::ReadQueueTree(replies["queues"], partition, snapshot.skipped);
    yunikorn::PodUsage usage;
    const auto expect = [&](const Allocation& pod, std::optional<double> since) { usage.Expect(pod, since); };
    for (const Json node : replies["nodes"].Items()) {
      snapshot.nodes.push_back(yunikorn::ReadNode(node, snapshot.skipped, expect));
    }
    for (const Json item : replies["items"].Items()) usage.Read(item, /*now_seconds=*/100);
    usage.Apply(snapshot.nodes);
  });
  Finish(snapshot);
  return 0;
}
