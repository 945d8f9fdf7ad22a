#include "sources/slurm/nodes.h"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <vector>

#include "io/error.h"
#include "sources/slurm/fields.h"
#include "sources/slurm/notation.h"

namespace exporter::slurm {
namespace {

// One base state and any number of flags. Each release adds flags, so unknown ones are carried along.
class NodeState {
 public:
  explicit NodeState(const Json& record) : words_(Words(record["state"])) {
    if (words_.empty()) throw Error(Reason::kParse, "a node has no state");
    for (std::string& flag : Words(record["state_flags"])) words_.push_back(std::move(flag));
  }

  // As scontrol writes it: `mixed+drain`.
  std::string Text() const {
    std::string text = words_.front();
    for (std::size_t i = 1; i < words_.size(); ++i) text += '+' + words_[i];
    return text;
  }

  // A node that is switched off to save power, or has not yet reported, is neither well nor ill.
  std::optional<bool> Healthy() const {
    if (HasAny({"down", "error", "fail", "invalid", "invalid_reg"})) return false;
    if (HasAny({"future", "powered_down", "powering_down", "powering_up"})) return std::nullopt;
    if (HasAny({"not_responding"})) return false;
    return InService() ? std::optional(true) : std::nullopt;
  }

  bool Schedulable() const {
    return InService() && Healthy() != false &&
           !HasAny({"drain", "maintenance", "powering_down", "reboot_issued"});
  }

  // A future node is only a line in slurm.conf.
  bool Exists() const { return !HasAny({"future"}); }

 private:
  bool InService() const { return HasAny({"idle", "mixed", "allocated"}); }
  bool HasAny(std::initializer_list<std::string_view> wanted) const {
    return std::ranges::find_first_of(words_, wanted) != words_.end();
  }

  std::vector<std::string> words_;
};

// Cores and memory set aside for the system are never handed out.
Resources NodeCapacity(const Json& record) {
  Resources capacity = ParseGres(record["gres"].StringOr());
  capacity.Set(Resource::kCpu, Quantity(Either(record["effective_cpus"], record["cpus"])));
  const double set_aside = OptionalNumber(record["specialized_memory"]).value_or(0);
  capacity.Set(Resource::kMemory, std::max(0.0, Quantity(record["real_memory"]) - set_aside) * kMebibyte);
  return capacity;
}

Resources NodeAllocated(const Json& record) {
  Resources allocated = ParseGres(record["gres_used"].StringOr());
  allocated.Set(Resource::kCpu, Quantity(record["alloc_cpus"]));
  allocated.Set(Resource::kMemory, Quantity(record["alloc_memory"]) * kMebibyte);
  return allocated;
}

// A site may count whole cores as CPUs on a machine that has several threads to a core.
double CpusPerCore(const Json& record) {
  const double cores = Quantity(record["sockets"]) * Quantity(record["cores"]);
  return Quantity(record["cpus"]) > cores ? Quantity(record["threads"]) : 1;
}

// From Slurm 23.11 an unknown load is 0. Free memory comes in the same message from the node, and still
// has a value for "unknown".
std::optional<double> ReportedLoad(const Json& record) {
  constexpr double kNoValue = 0xfffffffe;
  const std::optional<double> hundredths = OptionalNumber(record["cpu_load"]);
  const std::optional<double> free_memory = OptionalNumber(Either(record["free_mem"], record["free_memory"]));
  if (hundredths >= 0 && hundredths < kNoValue && free_memory >= 0) return *hundredths / 100;
  return std::nullopt;
}

}  // namespace

NodeRecord ReadNode(const Json& record) {
  const NodeState state(record);
  Node node;
  node.name = record["name"].String();
  node.state = state.Text();
  node.reason = record["reason"].StringOr();
  node.version = Either(record["version"], record["slurmd_version"]).StringOr();
  node.healthy = state.Healthy();
  node.schedulable = state.Schedulable();
  node.start_timestamp_seconds = Timestamp(record["slurmd_start_time"]);
  for (const Json& partition : record["partitions"].Items()) node.labels.emplace_back(partition.String());
  if (!state.Exists()) return {.node = std::move(node)};

  node.capacity = NodeCapacity(record);
  node.allocated = NodeAllocated(record);
  node.allocated.FillZeros(node.capacity);
  // What is unallocated on a drained or dead node is of no use to anyone.
  if (!state.Schedulable()) node.available.FillZeros(node.capacity);
  if (state.Healthy() == true) node.load_average = ReportedLoad(record);
  return {std::move(node), CpusPerCore(record)};
}

}  // namespace exporter::slurm
