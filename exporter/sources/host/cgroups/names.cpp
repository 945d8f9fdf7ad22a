#include "sources/host/cgroups/names.h"

#include <algorithm>

#include "sources/hadoop/container_id.h"
#include "sources/host/kernel_text.h"

namespace exporter::host {
namespace {

bool MadeOf(std::string_view text, std::size_t size, std::string_view letters) {
  return text.size() == size && text.find_first_not_of(letters) == std::string_view::npos;
}

bool IsHex(std::string_view text, std::size_t size) { return MadeOf(text, size, "0123456789abcdef"); }

bool IsUuid(std::string_view text) { return MadeOf(text, 36, "0123456789abcdef-") && text[8] == '-'; }

std::string_view LastName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view WithoutSuffix(std::string_view text, std::string_view suffix) {
  return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : text;
}

// v1: slurm[_NODE]/uid_U/job_J. v2: [NODE_]slurmstepd.scope/job_J, or from 26.05 an opaque name, which
// stands for the job until its processes tell the id.
std::string_view SlurmJobName(std::string_view parent, std::string_view name) {
  if (SlurmRootOf(parent).empty()) return {};
  if (IdAfter("job_", name)) return name.substr(name.find('_') + 1);
  return name.starts_with('s') && MadeOf(name.substr(1), 13, "0123456789ABCDEFGHJKMNPQRSTVWXYZ") ? name : "";
}

// cgroupfs driver: kubepods/[CLASS/]podUID. systemd driver: kubepods-[CLASS-]podUID.slice, with _ for -.
std::string PodUid(std::string_view parent, std::string_view name) {
  const std::size_t start = name.rfind("pod");
  if (start == std::string_view::npos || parent.find("kubepods") == std::string_view::npos) return {};
  std::string uid(WithoutSuffix(name.substr(start + 3), ".slice"));
  std::replace(uid.begin(), uid.end(), '_', '-');
  return IsUuid(uid) || IsHex(uid, 32) ? uid : "";  // A static pod's UID has no dashes.
}

std::string_view ContainerAfter(std::string_view prefix, std::string_view name) {
  if (!name.starts_with(prefix)) return {};
  const std::string_view id = WithoutSuffix(name.substr(prefix.size()), ".scope");
  return IsHex(id, 64) ? id : "";
}

}  // namespace

bool IsSlurmRoot(std::string_view name) {
  return name == "slurm" || name.starts_with("slurm_") || name.ends_with("slurmstepd.scope");
}

std::string_view SlurmRootOf(std::string_view parent) {
  if (IdAfter("uid_", LastName(parent))) parent = parent.substr(0, parent.rfind('/'));
  return IsSlurmRoot(LastName(parent)) ? LastName(parent) : "";
}

std::optional<TenantId> RecognizeCgroup(std::string_view parent, std::string_view name) {
  if (const auto job = SlurmJobName(parent, name); !job.empty()) return TenantId{kSlurm, std::string(job)};
  if (const auto uid = PodUid(parent, name); !uid.empty()) return TenantId{kKubernetes, uid};
  if (const auto app = hadoop::ApplicationOf(name); !app.empty())
    return TenantId{kYarn, app, std::string(name)};
  if (IsUuid(name) && LastName(parent).find("mesos") != std::string_view::npos) {
    return TenantId{kMesos, std::string(name)};
  }
  if (const auto id = ContainerAfter(LastName(parent) == "docker" ? "" : "docker-", name); !id.empty()) {
    return TenantId{kDocker, std::string(id)};
  }
  if (const auto id = ContainerAfter("libpod-", name); !id.empty()) return TenantId{kPodman, std::string(id)};
  return std::nullopt;
}

}  // namespace exporter::host
