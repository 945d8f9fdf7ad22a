#include "metrics/page.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>

#include "metrics/catalogue.h"

namespace exporter {

PageWriter::PageWriter(std::vector<std::string> excluded_patterns)
    : excluded_patterns_(std::move(excluded_patterns)) {
  Deflater deflater;
  std::vector<DeflatedBlock> headings;
  for (const Family& family : Catalogue()) {
    const std::string text =
        fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", family.name, family.help, family.Type());
    headings.push_back(Excludes(std::string(family.name)) ? DeflatedBlock() : deflater.Deflate(text));
  }
  headings_ = std::make_shared<const std::vector<DeflatedBlock>>(std::move(headings));
}

bool PageWriter::Excludes(const std::string& family) const {
  return std::ranges::any_of(excluded_patterns_, [&](const std::string& pattern) {
    return fnmatch(pattern.c_str(), family.c_str(), 0) == 0;
  });
}

void PageWriter::Render(const Subjects& subjects, SeriesWriter& out, RenderedSeries& rendered) const {
  rendered.resize(headings_->size());
  for (std::size_t index = 0; index < rendered.size(); ++index) {
    if ((*headings_)[index].bytes.empty()) continue;
    const Family& family = Catalogue()[index];
    out.StartFamily(family.name, rendered[index]);
    family.write(subjects, out);
    out.Flush();
  }
}

std::shared_ptr<const RenderedSeries> PageWriter::RenderHealth(const SourceStatus& source) const {
  SeriesWriter out(source.cluster, source.type);
  auto rendered = std::make_shared<RenderedSeries>();
  Render({.health = {{&source, {}}}}, out, *rendered);
  return rendered;
}

std::shared_ptr<const RenderedSeries> PageWriter::RenderSnapshot(const SourceStatus& source,
                                                                 const Snapshot& snapshot) const {
  SeriesWriter out(source.cluster, source.type);
  auto rendered = std::make_shared<RenderedSeries>();
  ForEachBatch(snapshot, [&](const Subjects& batch) { Render(batch, out, *rendered); });
  return rendered;
}

MetricsPage PageWriter::Assemble(const std::vector<std::shared_ptr<const RenderedSeries>>& sources,
                                 std::string_view ending) const {
  MetricsPage page;
  page.owners_.assign(sources.begin(), sources.end());
  page.owners_.push_back(headings_);
  for (std::size_t index = 0; index < headings_->size(); ++index) {
    const DeflatedBlock* heading = &(*headings_)[index];
    if (heading->bytes.empty()) continue;
    for (const auto& source : sources) {
      for (const DeflatedBlock& block : (*source)[index]) {
        if (heading != nullptr) page.blocks_.push_back(std::exchange(heading, nullptr));
        page.blocks_.push_back(&block);
      }
    }
  }
  if (ending.empty()) return page;
  const auto last = std::make_shared<const DeflatedBlock>(Deflater().Deflate(ending));
  page.blocks_.push_back(last.get());
  page.owners_.push_back(last);
  return page;
}

}  // namespace exporter
