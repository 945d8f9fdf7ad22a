#pragma once

#include <map>
#include <string>
#include <string_view>

namespace exporter::views {

using QueryParameters = std::map<std::string, std::string>;

// All of the page's state is in its query string, so it needs no script, and its links, which are
// nothing but a query string, work behind any path prefix.
class Address {
 public:
  using Parameters = std::map<std::string_view, std::string>;

  // Keeps the parameters that the page knows.
  explicit Address(const QueryParameters& query = {});

  std::string_view Get(std::string_view key) const;
  // An empty value removes its key, which must be a literal.
  Address With(std::string_view key, std::string_view value) const;
  // Only the source and the resource, which carry over from view to view.
  Address Base() const;

  std::string Link() const;
  const Parameters& parameters() const { return parameters_; }

 private:
  Parameters parameters_;
};

}  // namespace exporter::views
