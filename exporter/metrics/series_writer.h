#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/gzip.h"
#include "model/snapshot.h"

namespace exporter {

// Labels, already escaped, each with a comma in front. One with no value is left out.
class Labels {
 public:
  Labels() = default;
  Labels(std::string_view name, std::string_view value) { Add(name, value); }
  Labels& Add(std::string_view name, std::string_view value);
  Labels& Add(const Labels& more) {
    text_ += more.text_;
    return *this;
  }
  Labels& Clear() {
    text_.clear();
    return *this;
  }
  std::string_view text() const { return text_; }

 private:
  std::string text_;
};

// Writes one source's samples in the text format, straight into deflated blocks.
class SeriesWriter {
 public:
  SeriesWriter(std::string_view cluster, std::string_view source);

  // Samples are added to `blocks`, the last of them by Flush().
  void StartFamily(std::string_view name, std::vector<DeflatedBlock>& blocks);
  void Flush();

  void Add(const Labels& labels, double value) { Line(labels.text(), {}, value); }
  template <typename Value>
  void Add(const Labels& labels, const std::optional<Value>& value) {
    if (value) Add(labels, static_cast<double>(*value));
  }
  // One series for each known amount, with `resource` and `unit`.
  void Add(const Labels& labels, const Amounts& amounts);
  void Add(const Labels& labels, const Resources& resources);
  // The same with `resource` alone.
  void AddRatios(const Labels& labels, const Amounts& ratios);
  void AddCounts(const Labels& labels, std::string_view label_name, const Counts& counts);

  // A copy of `labels` to add to, good until the next call.
  Labels& Extend(const Labels& labels) { return extended_.Clear().Add(labels); }

 private:
  void Line(std::string_view labels, std::string_view more_labels, double value);

  std::string source_labels_;
  std::array<Labels, kResources.size()> resource_labels_;
  std::string line_start_;
  std::vector<char> text_;
  std::size_t filled_ = 0;
  Labels extended_;
  Labels scratch_;
  Deflater deflater_;
  std::vector<DeflatedBlock>* blocks_ = nullptr;
};

}  // namespace exporter
