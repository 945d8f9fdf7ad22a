#include "metrics/series_writer.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>
#include <utility>

namespace exporter {
namespace {

// Small enough to stay in the processor's cache between writing and deflating.
constexpr std::size_t kTextBlockBytes = 131072;
constexpr std::size_t kMaxNumberBytes = 32;

char* Put(char* at, std::string_view text) { return std::copy(text.begin(), text.end(), at); }

char* PutNumber(char* at, double value) {
  // Most values are whole, and integers print several times faster.
  if (std::abs(value) < 9e15 && value == static_cast<double>(static_cast<std::int64_t>(value))) {
    return std::to_chars(at, at + kMaxNumberBytes, static_cast<std::int64_t>(value)).ptr;
  }
  return std::to_chars(at, at + kMaxNumberBytes, value).ptr;
}

}  // namespace

Labels& Labels::Add(std::string_view name, std::string_view value) {
  if (value.empty()) return *this;
  const std::size_t start = text_.size();
  const std::size_t value_start = start + name.size() + 3;
  text_.resize(value_start + value.size() + 1);
  Put(Put(Put(Put(Put(&text_[start], ","), name), "=\""), value), "\"");
  // Hardly any value needs escaping, and strcspn() finds that out 16 bytes at a time.
  if (std::strcspn(&text_[value_start], "\"\\\n") == value.size()) return *this;
  text_.resize(value_start);
  for (const char byte : value) {
    if (byte == '"' || byte == '\\' || byte == '\n') text_ += '\\';
    text_ += byte == '\n' ? 'n' : byte;
  }
  text_ += '"';
  return *this;
}

SeriesWriter::SeriesWriter(std::string_view cluster, std::string_view source)
    : source_labels_(Labels("cluster", cluster).Add("source", source).text().substr(1)) {
  for (const Resource resource : kResources) {
    resource_labels_[static_cast<std::size_t>(resource)]
        .Add("resource", NameOf(resource))
        .Add("unit", NameOf(UnitOf(resource)));
  }
}

void SeriesWriter::StartFamily(std::string_view name, std::vector<DeflatedBlock>& blocks) {
  blocks_ = &blocks;
  line_start_.assign(name).append("{").append(source_labels_);
}

void SeriesWriter::Flush() {
  if (filled_ > 0) blocks_->push_back(deflater_.Deflate({text_.data(), std::exchange(filled_, 0)}));
}

void SeriesWriter::Line(std::string_view labels, std::string_view more_labels, double value) {
  if (!std::isfinite(value)) return;
  const std::size_t most =
      filled_ + line_start_.size() + labels.size() + more_labels.size() + kMaxNumberBytes + 3;
  if (most > text_.size()) text_.resize(most + 4096);
  char* at = Put(Put(Put(Put(&text_[filled_], line_start_), labels), more_labels), "} ");
  at = Put(PutNumber(at, value), "\n");
  filled_ = at - text_.data();
  if (filled_ >= kTextBlockBytes) Flush();
}

void SeriesWriter::Add(const Labels& labels, const Amounts& amounts) {
  for (const Resource resource : kResources) {
    if (amounts.Has(resource)) {
      Line(labels.text(), resource_labels_[static_cast<std::size_t>(resource)].text(),
           amounts.OrZero(resource));
    }
  }
}

void SeriesWriter::Add(const Labels& labels, const Resources& resources) {
  Add(labels, static_cast<const Amounts&>(resources));
  for (const Resources::Other& other : resources.others()) {
    Line(labels.text(), scratch_.Clear().Add("resource", other.name).Add("unit", NameOf(other.unit)).text(),
         other.value);
  }
}

void SeriesWriter::AddRatios(const Labels& labels, const Amounts& ratios) {
  for (const Resource resource : kResources) {
    if (ratios.Has(resource))
      Line(labels.text(), scratch_.Clear().Add("resource", NameOf(resource)).text(), ratios.OrZero(resource));
  }
}

void SeriesWriter::AddCounts(const Labels& labels, std::string_view label_name, const Counts& counts) {
  for (const Counts::Entry& entry : counts.entries()) {
    Line(labels.text(), scratch_.Clear().Add(label_name, entry.name).text(), entry.count);
  }
}

}  // namespace exporter
