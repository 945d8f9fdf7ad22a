// The input is one JSON object with `nodes`, `jobs` and `partitions` as slurmrestd lists them, and is also
// tried as each of Slurm's notations.

#include <cstddef>
#include <cstdint>

#include "io/error.h"
#include "model/finish.h"
#include "sources/slurm/cluster.h"
#include "sources/slurm/notation.h"
#include "sources/slurm/token.h"

namespace exporter::slurm {
namespace {

void ReadCluster(std::string_view text) {
  const FetchList fetch = [text](const JsonList& list) {
    JsonStream stream({list});
    stream.Feed(text);
    stream.Finish();
    return std::string();
  };
  ClusterReader cluster;
  cluster.ReadNodes(fetch);
  cluster.ReadJobs(fetch);
  cluster.ReadPartitions(fetch);
  Snapshot snapshot = cluster.Take();
  Finish(snapshot);
}

template <typename... Parse>
void TryEach(std::string_view text, Parse... parsers) {
  const auto attempt = [text](auto parse) {
    try {
      parse(text);
    } catch (const Error&) {
      // Refusing bad input is right.
    }
  };
  (attempt(parsers), ...);
}

}  // namespace
}  // namespace exporter::slurm

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace exporter::slurm;
  TryEach({reinterpret_cast<const char*>(data), size}, ReadCluster, ParseGres, ParseGresRequest,
          ParseTresMemory, CountArrayTasks, TokenExpiry);
  return 0;
}
