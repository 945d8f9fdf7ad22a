// The input is tried as each file that the host source parses, and as a cgroup's path.

#include <cstddef>
#include <cstdint>

#include "io/error.h"
#include "sources/host/cgroups/kubelet.h"
#include "sources/host/cgroups/names.h"
#include "sources/host/kernel_text.h"
#include "sources/host/machine.h"
#include "sources/host/processes/markers.h"
#include "sources/host/processes/stat.h"

namespace exporter::host {
namespace {

template <typename Content>
void ParseCheckpoint(Content (*parse)(std::string_view), std::string_view text) {
  try {
    parse(text);
  } catch (const Error&) {
    // Refusing the input is right; only a crash is a finding.
  }
}

void ParseAsEverything(std::string_view text) {
  ParseProcStat(text);
  ParseProcessStat(text);
  ParseCpuList(text);
  CountAfter(text, "usage_usec ");
  const Environment environment(text);
  YarnContainerOf(environment);
  HyperQueueTaskOf(environment);
  const std::size_t slash = text.rfind('/');
  RecognizeCgroup(text.substr(0, slash), text.substr(slash + 1));
  ParseCheckpoint(ParseCpuManagerState, text);
  ParseCheckpoint(ParseDeviceCheckpoint, text);
}

}  // namespace
}  // namespace exporter::host

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  exporter::host::ParseAsEverything({reinterpret_cast<const char*>(data), size});
  return 0;
}
