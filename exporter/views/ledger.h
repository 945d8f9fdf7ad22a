#pragma once

// Turns accounts of what is held into a table, keeping only the rows that will be shown.

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "views/table.h"

namespace exporter::views {

// One resource of a cluster, job, user, queue or node.
struct Account {
  std::string_view resource;
  Unit unit = Unit::kCore;

  std::string_view id;
  std::string_view part;  // A node's worker, or an allocation's id.
  std::string_view name;
  std::string_view user;
  std::string_view queue;
  std::string_view scheduler;
  std::string_view state;
  std::string_view basis;
  std::string_view url;
  const Node* node = nullptr;

  std::optional<double> jobs;
  std::optional<double> capacity;
  std::optional<double> allocated;
  std::optional<double> used;
  std::optional<double> idle;
  std::optional<double> idle_ratio;  // Filled in by the ledger.
  std::optional<double> free;
  std::optional<double> pending;
  std::optional<double> measured_ratio;
};

// A column and the member of Account that it shows.
struct Field {
  std::string_view key;
  std::string_view title;
  std::string_view Account::*text = nullptr;
  std::optional<double> Account::*amount = nullptr;
  std::optional<double> Account::*ratio = nullptr;
  std::optional<double> Account::*count = nullptr;
  Shown shown = Shown::kAlways;
};

struct Selection {
  Resource resource = Resource::kCpu;
  std::size_t top = 10;  // 0 for all.
  std::string user;      // Count only what this user holds.
  std::string filter;    // Keep only rows that have this text in some column, in any case.
  Order order;           // A column that the table lacks means the usual order.
};

// Adds the columns `resource` and `unit` to `fields`.
Table Tabulate(std::span<const Field> fields, std::span<const Account> accounts);

class Ledger {
 public:
  // `fields` must have `idle`, and outlive the ledger.
  Ledger(std::span<const Field> fields, const Selection& selection);

  void Add(Account account);
  Table Close();

 private:
  bool Matches(const Account& account) const;
  bool Precedes(const Account& a, const Account& b) const;

  std::span<const Field> fields_;
  Resource resource_;
  std::size_t top_;
  std::string filter_;
  Order order_;
  const Field* sorted_by_;
  std::vector<Account> kept_;  // A heap with the lowest rank on top.
  std::size_t left_out_ = 0;
};

}  // namespace exporter::views
