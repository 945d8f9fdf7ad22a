#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/gzip.h"
#include "metrics/subjects.h"

namespace exporter {

// One source's samples, deflated, for each family of the catalogue. A poll renders only its own source's.
using RenderedSeries = std::vector<std::vector<DeflatedBlock>>;

// A page is a list of blocks that were deflated beforehand, so a scrape compresses next to nothing.
class MetricsPage {
 public:
  std::size_t Size(bool gzip) const { return JoinedSize(blocks_, gzip); }
  void Write(bool gzip, const ByteSink& sink) const { WriteJoined(blocks_, gzip, sink); }

 private:
  friend class PageWriter;
  std::vector<const DeflatedBlock*> blocks_;
  std::vector<std::shared_ptr<const void>> owners_;
};

class PageWriter {
 public:
  // Leaves out the families whose names match any of these shell patterns.
  explicit PageWriter(std::vector<std::string> excluded_patterns);

  bool Excludes(const std::string& family) const;
  std::shared_ptr<const RenderedSeries> RenderHealth(const SourceStatus& source) const;
  std::shared_ptr<const RenderedSeries> RenderSnapshot(const SourceStatus& source,
                                                       const Snapshot& snapshot) const;
  // Brings each family's samples together under its heading. `ending` is more text, with its own headings.
  MetricsPage Assemble(const std::vector<std::shared_ptr<const RenderedSeries>>& sources,
                       std::string_view ending) const;

 private:
  void Render(const Subjects& subjects, SeriesWriter& out, RenderedSeries& rendered) const;

  std::vector<std::string> excluded_patterns_;
  std::shared_ptr<const std::vector<DeflatedBlock>> headings_;  // Empty for an excluded family.
};

}  // namespace exporter
