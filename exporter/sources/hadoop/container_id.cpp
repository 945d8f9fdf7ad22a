#include "sources/hadoop/container_id.h"

#include <algorithm>
#include <vector>

#include "model/text.h"

namespace exporter::hadoop {

std::string ApplicationOf(std::string_view container) {
  constexpr std::string_view kPrefix = "container_";
  if (!container.starts_with(kPrefix)) return {};
  const auto is_number = [](std::string_view field) {
    return !field.empty() && field.find_first_not_of("0123456789") == std::string_view::npos;
  };
  std::vector<std::string_view> fields = Split(container.substr(kPrefix.size()), '_');
  if (!fields.empty() && fields[0].starts_with('e') && is_number(fields[0].substr(1)))
    fields.erase(fields.begin());
  if (fields.size() != 4 || !std::ranges::all_of(fields, is_number)) return {};
  return std::string("application_").append(fields[0]).append("_").append(fields[1]);
}

}  // namespace exporter::hadoop
