#pragma once

// The pieces that the page's views share.

#include <string_view>

#include "model/status.h"
#include "views/page/address.h"
#include "views/page/markup.h"
#include "views/table.h"

namespace exporter::views {

void AddBar(Markup& page, const Bar& bar);
void AddBarLegend(Markup& page);

// A link that shows whether it leads to where the reader is.
void AddTab(Markup& page, std::string_view title, const Address& target, bool current);

// A card. Its headers sort it, through the parameters that OrderOf() reads, if the table has an order.
void AddTable(Markup& page, const Table& table, const Address& address);
Order OrderOf(const Address& address, std::string_view table);

void AddProblems(Markup& page, const SourceStatus& status);

}  // namespace exporter::views
