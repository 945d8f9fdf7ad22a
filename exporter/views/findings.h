#pragma once

// What works and what needs mending, in plain words.

#include <cstdint>
#include <string>
#include <vector>

#include "model/status.h"

namespace exporter::views {

enum class Verdict : std::uint8_t { kOk, kWarning, kFailure };

struct Finding {
  Verdict verdict = Verdict::kOk;
  std::string part;  // Empty for the source itself.
  std::string text;
  std::string cure;
};

// The source's own, then one for each side request, warning and kind of skipped record.
std::vector<Finding> FindingsOf(const SourceStatus& status);

// The same without what works.
std::vector<Finding> ProblemsOf(const SourceStatus& status);

// "version 3.4.1, 12 nodes, 40 jobs"
std::string Summary(const Snapshot& snapshot);

// "prod/yarn"
std::string LabelOf(const SourceStatus& status);

}  // namespace exporter::views
