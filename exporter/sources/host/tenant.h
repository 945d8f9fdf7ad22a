#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/deadline.h"
#include "model/snapshot.h"

namespace exporter::host {

inline constexpr std::string_view kSlurm = "slurm";
inline constexpr std::string_view kYarn = "yarn";
inline constexpr std::string_view kMesos = "mesos";
inline constexpr std::string_view kKubernetes = "kubernetes";
inline constexpr std::string_view kHyperQueue = "hyperqueue";
inline constexpr std::string_view kDocker = "docker";
inline constexpr std::string_view kPodman = "podman";

// A container engine sets limits, but hands nothing out.
inline bool IsEngine(std::string_view scheduler) { return scheduler == kDocker || scheduler == kPodman; }

inline std::optional<double> SumIfBoth(std::optional<double> one, std::optional<double> other) {
  return one && other ? std::optional(*one + *other) : std::nullopt;
}

// A GPU as a scheduler names it.
struct GpuClaim {
  // What the name means if it is a number, and not a UUID or a PCI address.
  enum class Numbering : std::uint8_t { kSlurmGres, kNvidiaPci, kNvidiaMinor, kAmd };

  std::string name;
  Numbering numbering = Numbering::kNvidiaPci;
  std::optional<double> share = 1;  // Unknown for a MIG instance or a Slurm shard.
};

struct TenantId {
  std::string_view scheduler;
  std::string allocation;
  std::string part;

  auto operator<=>(const TenantId&) const = default;  // NOLINT(modernize-use-nullptr): a false finding.
};

// One job, pod, container or task on the host, as read at one moment from its cgroup or its processes.
struct Tenant {
  TenantId id;
  std::string job_id;
  std::string user;

  Amounts allocated;
  Amounts limit;
  std::vector<int> cores;                           // Only those that are set aside for it.
  double core_share = 1;                            // How much of each.
  std::optional<std::vector<GpuClaim>> gpu_claims;  // Unset if what it holds is unknown.

  UsageBasis basis = UsageBasis::kNone;
  std::string origin;  // Names what counts its CPU time; another origin is another count.
  Clock::time_point read_at;
  std::optional<double> cpu_seconds;
  std::optional<double> memory_bytes;

  std::vector<std::string> cgroups;  // The names of its own folders.
  std::string cgroup_paths;          // Where it runs, one path a line.
  std::vector<int> pids;             // Of a process tree, oldest first.
  const Tenant* outer = nullptr;     // The one that it runs in.

  // Its GPUs, by number, and their summed utilization since the last poll.
  std::vector<int> gpus;
  std::optional<double> gpu_use;

  // Whether it goes into the node's sums: an allocation inside another counts once, as the outer one.
  bool Counted() const;
};

// Makes one tenant of those with the same id. Two readings of one tenant, from its cgroup and from its
// processes, complete each other; two tenants (under two slurmd, or two HyperQueue servers) add up.
std::vector<Tenant> MergeTenants(std::vector<Tenant> from_cgroups, std::vector<Tenant> from_processes);

}  // namespace exporter::host
