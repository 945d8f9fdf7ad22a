#include "views/ledger.h"

#include <algorithm>
#include <tuple>

#include "model/text.h"
#include "views/quantity.h"

namespace exporter::views {
namespace {

const Field* FindField(std::span<const Field> fields, std::string_view key) {
  const auto found =
      std::find_if(fields.begin(), fields.end(), [&](const Field& field) { return field.key == key; });
  return found == fields.end() ? nullptr : &*found;
}

std::optional<double> NumberIn(const Account& account, const Field& field) {
  if (field.amount) return account.*field.amount;
  return field.ratio ? account.*field.ratio : account.*field.count;
}

Cell CellOf(const Account& account, const Field& field) {
  if (field.text) return TextCell(account.*field.text);
  const std::optional<double> number = NumberIn(account, field);
  if (field.ratio) return RatioCell(number);
  if (field.count) return NumberCell(number, number ? FormatNumber(*number) : "");
  return NumberCell(number, FormatAmount(account.resource, account.unit, number));
}

// Use beyond the allocation, and allocation beyond the capacity, do not make the bar any longer. Where
// it is not known what is free, the bar is the allocation alone.
std::optional<Bar> BarOf(const Account& account) {
  if (!account.allocated) return std::nullopt;
  const double allocated = std::max(0.0, *account.allocated);
  const double whole = std::max(allocated, account.free ? account.capacity.value_or(0) : 0);
  if (whole <= 0) return std::nullopt;
  const double idle = std::clamp(account.idle.value_or(0), 0.0, allocated);
  const double used = std::clamp(account.used.value_or(0), 0.0, allocated - idle);
  const double free = std::clamp(account.free.value_or(0), 0.0, whole - allocated);
  return Bar{.used = used / whole,
             .unmeasured = (allocated - idle - used) / whole,
             .idle = idle / whole,
             .otherwise_held = (whole - allocated - free) / whole,
             .free = free / whole};
}

}  // namespace

Table Tabulate(std::span<const Field> fields, std::span<const Account> accounts) {
  Table table;
  for (const Field& field : fields)
    table.columns.push_back({field.key, field.title, !field.text, field.shown});
  table.columns.push_back({.key = "resource", .shown = Shown::kNever});
  table.columns.push_back({.key = "unit", .shown = Shown::kNever});
  for (const Account& account : accounts) {
    Row& row = table.rows.emplace_back(Row{.bar = BarOf(account), .url = account.url, .node = account.node});
    for (const Field& field : fields) row.cells.push_back(CellOf(account, field));
    row.cells.push_back({std::string(TitleOf(account.resource)), std::string(account.resource)});
    row.cells.push_back(TextCell(NameOf(account.unit)));
  }
  return table;
}

Ledger::Ledger(std::span<const Field> fields, const Selection& selection)
    : fields_(fields),
      resource_(selection.resource),
      top_(selection.top),
      filter_(Lower(Trim(selection.filter))),
      order_(FindField(fields, selection.order.column) ? selection.order : Order{}),
      sorted_by_(FindField(fields, order_.column)) {}

void Ledger::Add(Account account) {
  if (!Matches(account)) return;
  account.resource = NameOf(resource_);
  account.unit = UnitOf(resource_);
  if (account.idle && account.allocated > 0.0) {
    account.idle_ratio = std::min(1.0, *account.idle / *account.allocated);
  }

  const auto precedes = [this](const Account& a, const Account& b) { return Precedes(a, b); };
  if (top_ > 0 && kept_.size() == top_) {
    ++left_out_;
    if (!Precedes(account, kept_.front())) return;
    std::pop_heap(kept_.begin(), kept_.end(), precedes);
    kept_.pop_back();
  }
  kept_.push_back(account);
  std::push_heap(kept_.begin(), kept_.end(), precedes);
}

Table Ledger::Close() {
  std::sort_heap(kept_.begin(), kept_.end(),
                 [this](const Account& a, const Account& b) { return Precedes(a, b); });
  Table table = Tabulate(fields_, kept_);
  table.left_out = left_out_;
  table.order = order_;
  return table;
}

bool Ledger::Matches(const Account& account) const {
  return filter_.empty() || std::any_of(fields_.begin(), fields_.end(), [&](const Field& field) {
           return field.text && field.shown != Shown::kNever &&
                  Lower(account.*field.text).find(filter_) != std::string::npos;
         });
}

bool Ledger::Precedes(const Account& a, const Account& b) const {
  if (sorted_by_->text) {
    const int comparison = (a.*sorted_by_->text).compare(b.*sorted_by_->text);
    if (comparison != 0) return (comparison < 0) == order_.ascending;
  } else {
    const std::optional<double> first = NumberIn(a, *sorted_by_);
    const std::optional<double> second = NumberIn(b, *sorted_by_);
    // Unknown is neither large nor small, so it comes last either way.
    if (first.has_value() != second.has_value()) return first.has_value();
    if (first != second) return (first < second) == order_.ascending;
  }
  if (a.allocated != b.allocated) return a.allocated > b.allocated;
  return std::tie(a.id, a.part) < std::tie(b.id, b.part);
}

}  // namespace exporter::views
