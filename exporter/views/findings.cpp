#include "views/findings.h"

#include <fmt/format.h>

#include "views/quantity.h"

namespace exporter::views {
namespace {

template <typename Owner, typename Item>
std::size_t CountAll(const std::vector<Owner>& owners, std::vector<Item> Owner::*items) {
  std::size_t count = 0;
  for (const Owner& owner : owners) count += (owner.*items).size();
  return count;
}

std::string WhatPartGave(const Snapshot& snapshot, std::string_view part) {
  if (part == "queues") return FormatCount(snapshot.queues.size(), "queue");
  if (part == "jobs") return FormatCount(snapshot.jobs.size(), "job");
  const std::size_t tasks = CountAll(snapshot.jobs, &Job::tasks);  // Some sources only count theirs.
  if (part == "tasks" && tasks > 0) return FormatCount(tasks, "task");
  if (part == "cores") return FormatCount(CountAll(snapshot.nodes, &Node::cores), "core");
  if (part == "gpus") return FormatCount(CountAll(snapshot.nodes, &Node::gpus), "GPU");
  if (part == "workers" || part == "host_exporters") return "all that were asked answered";
  return "read";
}

Finding FromProblem(Verdict verdict, std::string_view part, const Problem& problem) {
  return {verdict, std::string(part), problem.cause, problem.cure};
}

}  // namespace

std::vector<Finding> FindingsOf(const SourceStatus& status) {
  // A snapshot kept from before the failure says nothing of the set-up as it is now.
  if (status.failure) return {FromProblem(Verdict::kFailure, {}, *status.failure)};
  if (!status.snapshot) return {};

  const Snapshot& snapshot = *status.snapshot;
  std::vector<Finding> findings = {{.text = Summary(snapshot)}};
  for (const Part& part : snapshot.parts) {
    findings.push_back(
        part.problem ? FromProblem(Verdict::kFailure, part.name, *part.problem)
                     : Finding{.part = std::string(part.name), .text = WhatPartGave(snapshot, part.name)});
  }
  for (const Problem& warning : snapshot.warnings) {
    findings.push_back(FromProblem(Verdict::kWarning, {}, warning));
  }
  for (const auto& [kind, count] : snapshot.skipped.entries()) {
    if (count <= 0) continue;
    findings.push_back(
        {.verdict = Verdict::kWarning,
         .text = FormatCount(static_cast<std::size_t>(count), kind + " record") + " could not be read",
         .cure =
             "The figures leave them out. See whether the source's page in docs/sources lists this version"});
  }
  return findings;
}

std::vector<Finding> ProblemsOf(const SourceStatus& status) {
  std::vector<Finding> findings = FindingsOf(status);
  std::erase_if(findings, [](const Finding& finding) { return finding.verdict == Verdict::kOk; });
  return findings;
}

std::string Summary(const Snapshot& snapshot) {
  std::string text = snapshot.version.empty() ? "" : fmt::format("version {}, ", snapshot.version);
  if (snapshot.single_host && !snapshot.nodes.empty()) {
    const Node& node = snapshot.nodes.front();
    return text + fmt::format("node {}, {}", node.name, FormatCount(node.allocations.size(), "allocation"));
  }
  if (!snapshot.jobs_only) text += FormatCount(snapshot.nodes.size(), "node") + ", ";
  const bool jobs_unknown = snapshot.PartFailed("jobs") && snapshot.jobs.empty();
  return text + (jobs_unknown ? "jobs unknown" : FormatCount(snapshot.jobs.size(), "job"));
}

std::string LabelOf(const SourceStatus& status) { return status.cluster + "/" + status.type; }

}  // namespace exporter::views
