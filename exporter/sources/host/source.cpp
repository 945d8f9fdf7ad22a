#include "sources/host/source.h"

#include <sys/utsname.h>

#include "sources/host/machine.h"

namespace exporter::host {
namespace {

std::string OwnName() {
  utsname system{};
  uname(&system);
  return system.nodename;
}

class HostSource : public Source {
 public:
  explicit HostSource(const Section& settings)
      : name_(settings.Text("node").value_or(OwnName())),
        procfs_(settings.Path("procfs").value_or("/proc")),
        cores_(procfs_ + "/stat") {}

  Snapshot Poll(const Deadline& /*deadline*/) override {
    Snapshot snapshot{.single_host = true};
    Node& node = snapshot.nodes.emplace_back(Node{.name = name_});
    ReadPart(snapshot, "cores", [&] { cores_.Read(node); });
    ReadPart(snapshot, "memory", [&] { ReadMemory(procfs_ + "/meminfo", node.machine); });
    if (node.machine.capacity.Empty()) {
      const Problem& problem = *snapshot.parts.front().problem;
      throw Error(Reason::kRead, problem.cause, problem.cure);
    }
    snapshot.sampled_at_seconds = Seconds(Clock::now().time_since_epoch());
    return snapshot;
  }

  Duration WarmUp() const override { return std::chrono::seconds(1); }

 private:
  std::string name_;
  std::string procfs_;
  CoreMeter cores_;
};

}  // namespace

SourceType Type() {
  return {.name = "host",
          .keys = {"node", "procfs", "sysfs", "cgroupfs"},
          .make = [](const Section& settings, const SourceOptions& /*options*/) -> std::unique_ptr<Source> {
            return std::make_unique<HostSource>(settings);
          }};
}

}  // namespace exporter::host
