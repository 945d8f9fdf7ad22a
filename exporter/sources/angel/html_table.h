#pragma once

// Reads a table out of HTML that a job's owner wrote. Nothing that the page refers to is loaded.

#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace exporter::angel {

struct Cell {
  std::string text;  // Trimmed.
  std::string link;  // The `href` in it, unchecked.
};
using Row = std::vector<Cell>;

// Passes on each row of the table with id "job", which most of Angel's pages have. Its header must start
// with `columns`; a row comes with at least that many cells. `read` must not throw.
// Throws Error(kParse) if there is no such table or the page breaks off, and Error(kLimit) on markup that
// would be slow to parse.
void ReadJobTable(std::string_view html, std::initializer_list<std::string_view> columns,
                  const std::function<void(const Row&)>& read);

}  // namespace exporter::angel
