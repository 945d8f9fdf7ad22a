#include "views/rankings.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "views/quantity.h"

namespace exporter::views {
namespace {

constexpr Field kCapacity{.key = "capacity", .title = "Capacity", .amount = &Account::capacity};
constexpr Field kAllocated{.key = "allocated", .title = "Allocated", .amount = &Account::allocated};
constexpr Field kUsed{.key = "used", .title = "Used", .amount = &Account::used};
constexpr Field kIdle{.key = "idle", .title = "Idle", .amount = &Account::idle};
constexpr Field kIdleRatio{.key = "idle_ratio", .title = "Idle %", .ratio = &Account::idle_ratio};
constexpr Field kFree{.key = "free", .title = "Free", .amount = &Account::free};
constexpr Field kJobCount{.key = "jobs", .title = "Jobs", .count = &Account::jobs, .shown = Shown::kIfRoom};
constexpr Field kBasis{
    .key = "usage_basis", .title = "Basis", .text = &Account::basis, .shown = Shown::kIfRoom};

constexpr Field kTotalFields[] = {
    kCapacity,
    kAllocated,
    kUsed,
    kIdle,
    kFree,
    {.key = "pending", .title = "Pending", .amount = &Account::pending},
    {.key = "measured_ratio", .title = "Measured", .ratio = &Account::measured_ratio},
};
constexpr Field kJobFields[] = {
    {.key = "job_id", .title = "Job", .text = &Account::id},
    {.key = "allocation", .title = "Allocation", .text = &Account::part},
    {.key = "name", .title = "Name", .text = &Account::name, .shown = Shown::kIfRoom},
    {.key = "user", .title = "User", .text = &Account::user},
    {.key = "queue", .title = "Queue", .text = &Account::queue, .shown = Shown::kIfRoom},
    {.key = "scheduler", .title = "Scheduler", .text = &Account::scheduler, .shown = Shown::kIfRoom},
    kBasis,
    kAllocated,
    kUsed,
    kIdle,
    kIdleRatio,
};
constexpr Field kUserFields[] = {
    {.key = "user", .title = "User", .text = &Account::id}, kJobCount, kAllocated, kIdle, kIdleRatio};
constexpr Field kQueueFields[] = {
    {.key = "queue", .title = "Queue", .text = &Account::id}, kJobCount, kAllocated, kIdle, kIdleRatio};
constexpr Field kNodeFields[] = {
    {.key = "node", .title = "Node", .text = &Account::id},
    {.key = "worker", .title = "Worker", .text = &Account::part, .shown = Shown::kIfRoom},
    {.key = "state", .title = "State", .text = &Account::state, .shown = Shown::kIfRoom},
    kBasis,
    kCapacity,
    kAllocated,
    kUsed,
    kIdle,
    kFree,
};

void SetUse(Account& account, const Amounts& allocated, const Usage& usage, Resource resource) {
  account.allocated = allocated.Get(resource);
  account.used = usage.used.Get(resource);
  account.idle = usage.idle.Get(resource);
  if (account.used || account.idle) account.basis = NameOf(usage.basis);
}

bool IsSelected(const Account& holder, const Selection& selection) {
  return (holder.allocated > 0.0 || holder.used > 0.0 || holder.idle > 0.0) &&
         (selection.user.empty() || holder.user == selection.user);
}

// Unknown amounts add nothing, so the sums of what is used and what is idle are floors.
void AddUp(Account& sum, const Account& holder) {
  sum.jobs = sum.jobs.value_or(0) + 1;
  for (const auto amount : {&Account::allocated, &Account::used, &Account::idle}) {
    if (holder.*amount) sum.*amount = (sum.*amount).value_or(0) + *(holder.*amount);
  }
}

Account AccountOf(const Allocation& allocation, Resource resource) {
  Account account{.id = allocation.job_id,
                  .part = allocation.id == allocation.job_id ? std::string_view() : allocation.id,
                  .name = allocation.name,
                  .user = allocation.user,
                  .scheduler = allocation.scheduler};
  SetUse(account, allocation.allocated, allocation.details->usage, resource);
  return account;
}

// Those that count towards the node's sums.
template <typename Visit>
void ForEachAllocation(const Node& node, const Selection& selection, Visit visit) {
  for (const Allocation& allocation : node.allocations) {
    const Account account = AccountOf(allocation, selection.resource);
    if (!allocation.nested && IsSelected(account, selection)) visit(account);
  }
}

// A scheduler's worker offers a part of its machine; the host source sees all of it.
Amounts CapacityOf(const Node& node, const Snapshot& snapshot) {
  if (!snapshot.single_host) return static_cast<const Amounts&>(node.capacity);
  Amounts capacity = node.machine.capacity;
  if (!node.gpus.empty() && !snapshot.PartFailed("gpus")) capacity.Set(Resource::kGpu, node.gpus.size());
  return capacity;
}

// Jobs, or for the host source allocations.
template <typename Visit>
void ForEachHolder(const Snapshot& snapshot, const Selection& selection, Visit visit) {
  if (snapshot.single_host) {
    for (const Node& node : snapshot.nodes) ForEachAllocation(node, selection, visit);
  }
  for (const Job& job : snapshot.jobs) {
    Account account{.id = job.id, .name = job.name, .user = job.user, .queue = job.queue, .url = job.url};
    SetUse(account, job.allocated, job.usage, selection.resource);
    if (IsSelected(account, selection)) visit(account);
  }
}

Table RankJobs(const Snapshot& snapshot, const Selection& selection) {
  Ledger ledger(kJobFields, selection);
  bool any_measured = false;
  ForEachHolder(snapshot, selection, [&](const Account& job) {
    any_measured |= job.used.has_value();
    ledger.Add(job);
  });
  Table table = ledger.Close();
  if (!any_measured && !table.rows.empty() && !snapshot.single_host) {
    table.note = "What these jobs use is not measured, so more may be idle. Host exporters can measure it.";
  }
  return table;
}

Table RankSums(const Snapshot& snapshot, const Selection& selection, std::span<const Field> fields,
               std::string_view Account::*key) {
  std::unordered_map<std::string_view, Account> sums;
  ForEachHolder(snapshot, selection, [&](const Account& holder) {
    if (!(holder.*key).empty()) AddUp(sums[holder.*key], holder);
  });
  Ledger ledger(fields, selection);
  for (auto& [id, sum] : sums) {
    sum.id = id;
    ledger.Add(sum);
  }
  return ledger.Close();
}

// A worker's id matters to people only where it tells apart two rows.
void HideWorkersUnlessNeeded(Table& nodes) {
  std::unordered_set<std::string_view> names;
  for (const Row& row : nodes.rows) names.insert(row.node->name);
  if (names.size() < nodes.rows.size()) return;
  std::ranges::find(nodes.columns, "worker", &Column::key)->shown = Shown::kNever;
}

Table RankNodes(const Snapshot& snapshot, const Selection& selection) {
  const Resource resource = selection.resource;
  Ledger ledger(kNodeFields, selection);
  for (const Node& node : snapshot.nodes) {
    Account account{.id = node.name,
                    .part = node.worker,
                    .state = node.state,
                    .node = &node,
                    .capacity = CapacityOf(node, snapshot).Get(resource),
                    .free = node.available.Get(resource)};
    if (selection.user.empty()) {
      SetUse(account, node.allocated, node.usage, resource);
      // Every node is listed under CPU, even a lost one; under GPU only those that have any.
      if (resource == Resource::kCpu || account.capacity > 0.0 || account.allocated > 0.0)
        ledger.Add(account);
    } else {
      ForEachAllocation(node, selection, [&](const Account& allocation) { AddUp(account, allocation); });
      account.used.reset();  // It may lack some of the allocations.
      if (account.jobs) ledger.Add(account);
    }
  }
  Table table = ledger.Close();
  HideWorkersUnlessNeeded(table);
  return table;
}

Table Titled(Table table, std::string_view key, std::string_view heading, const Selection& selection) {
  const std::string_view resource = NameOf(selection.resource);
  const bool is_acronym = selection.resource == Resource::kCpu || selection.resource == Resource::kGpu;
  table.key = key;
  table.title = fmt::format("{} by idle {}", heading, is_acronym ? TitleOf(resource) : resource);
  if (!selection.user.empty()) table.title += " held by " + selection.user;
  return table;
}

Account TotalOf(const Totals& totals, std::string_view name, Unit unit) {
  Account account{.resource = name,
                  .unit = unit,
                  .capacity = totals.capacity.Get(name),
                  .allocated = totals.allocated.Get(name),
                  .free = totals.available.Get(name),
                  .pending = totals.pending.Get(name)};
  if (const std::optional<Resource> resource = ResourceNamed(name)) {
    account.used = totals.used.Get(*resource);
    account.idle = totals.idle.Get(*resource);
    account.measured_ratio = totals.measured_ratio.Get(*resource);
  }
  return account;
}

}  // namespace

std::string_view WordFor(Grouping grouping) {
  constexpr std::array<std::string_view, kGroupings.size()> kWords = {"job", "user", "queue", "node"};
  return kWords[static_cast<std::size_t>(grouping)];
}

std::string_view HeadingFor(Grouping grouping, const Snapshot& snapshot) {
  constexpr std::array<std::string_view, kGroupings.size()> kHeadings = {"Jobs", "Users", "Queues", "Nodes"};
  if (grouping == Grouping::kJob && snapshot.single_host) return "Allocations";
  return kHeadings[static_cast<std::size_t>(grouping)];
}

Table TotalsTable(const Snapshot& snapshot) {
  Totals totals = snapshot.totals;
  if (snapshot.single_host && !snapshot.nodes.empty()) {
    // How much of the machine a scheduler may still hand out is not known here.
    totals.capacity = totals.available = {};
    totals.capacity.Add(CapacityOf(snapshot.nodes.front(), snapshot));
    totals.allocated = snapshot.nodes.front().allocated;
  }
  Resources present = totals.capacity;
  present.Add(totals.allocated);
  present.Add(totals.pending);
  std::vector<Account> accounts;
  present.ForEach([&](std::string_view name, Unit unit, double sum) {
    if (sum > 0 || unit == Unit::kCore) accounts.push_back(TotalOf(totals, name, unit));
  });

  Table table = Tabulate(kTotalFields, accounts);
  table.key = "totals";
  // Here the resource is what names a row, so it moves to the front.
  constexpr std::size_t kResource = std::size(kTotalFields);
  table.columns[kResource] = {.key = "resource", .title = "Resource"};
  const auto move_to_front = [](auto& list) {
    std::rotate(list.begin(), list.begin() + kResource, list.begin() + kResource + 1);
  };
  move_to_front(table.columns);
  for (Row& row : table.rows) move_to_front(row.cells);
  return table;
}

Table RankingTable(const Snapshot& snapshot, Grouping grouping, const Selection& selection) {
  const std::string_view heading = HeadingFor(grouping, snapshot);
  switch (grouping) {
    case Grouping::kJob:
      return Titled(RankJobs(snapshot, selection), "jobs", heading, selection);
    case Grouping::kUser:
      return Titled(RankSums(snapshot, selection, kUserFields, &Account::user), "users", heading, selection);
    case Grouping::kQueue:
      return Titled(RankSums(snapshot, selection, kQueueFields, &Account::queue), "queues", heading,
                    selection);
    case Grouping::kNode:
      break;
  }
  return Titled(RankNodes(snapshot, selection), "nodes", heading, selection);
}

Table AllocationsTable(const Node& node, const Selection& selection) {
  Ledger ledger(kJobFields, selection);
  for (const Allocation& allocation : node.allocations) {
    const Account account = AccountOf(allocation, selection.resource);
    if (IsSelected(account, selection)) ledger.Add(account);
  }
  return Titled(ledger.Close(), "allocations", "Allocations", selection);
}

}  // namespace exporter::views
