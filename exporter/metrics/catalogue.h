#pragma once

#include <span>
#include <string_view>

#include "metrics/series_writer.h"
#include "metrics/subjects.h"

namespace exporter {

struct Family {
  std::string_view name;
  std::string_view labels;  // Besides `cluster` and `source`; for the documentation.
  std::string_view help;
  void (*write)(const Subjects&, SeriesWriter&);

  std::string_view Type() const { return name.ends_with("_total") ? "counter" : "gauge"; }
};

// Every family that describes a source, in the order of the page.
std::span<const Family> Catalogue();

}  // namespace exporter
