#include "views/page/address.h"

#include "io/url.h"
#include "model/text.h"

namespace exporter::views {

Address::Address(const QueryParameters& query) {
  for (const char* key :
       {"cluster", "source", "resource", "by", "filter", "sort", "order", "node", "worker", "view"}) {
    const auto found = query.find(key);
    if (found == query.end() || found->second.empty()) continue;
    CleanText(parameters_[key] = found->second);
  }
}

std::string_view Address::Get(std::string_view key) const {
  const auto found = parameters_.find(key);
  return found == parameters_.end() ? std::string_view() : found->second;
}

Address Address::With(std::string_view key, std::string_view value) const {
  Address changed = *this;
  if (value.empty()) {
    changed.parameters_.erase(key);
  } else {
    changed.parameters_[key] = value;
  }
  return changed;
}

Address Address::Base() const {
  return Address()
      .With("cluster", Get("cluster"))
      .With("source", Get("source"))
      .With("resource", Get("resource"));
}

std::string Address::Link() const {
  std::string link = "?";
  for (const auto& [key, value] : parameters_) {
    link.append(link.size() > 1 ? "&" : "").append(key).append("=").append(PercentEncode(value));
  }
  return link;
}

}  // namespace exporter::views
