#include "metrics/page.h"

#include <gtest/gtest.h>
#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>
#include <zlib.h>

#include <set>

#include "model/finish.h"
#include "model/text.h"
#include "unit/random_snapshot.h"

namespace exporter {
namespace {

std::string PageOf(const Snapshot& snapshot, bool gzip = false) {
  static const PageWriter kWriter({});
  const MetricsPage page =
      kWriter.Assemble({kWriter.RenderSnapshot({.cluster = "c", .type = "t"}, snapshot)}, "");
  std::string text;
  page.Write(gzip, [&](std::string_view bytes) { text += bytes; });
  EXPECT_EQ(text.size(), page.Size(gzip));
  return text;
}

// The samples of one family, as the text before the value, and the value.
std::vector<std::pair<std::string, double>> SamplesIn(std::string_view page, std::string_view family) {
  std::vector<std::pair<std::string, double>> samples;
  for (const std::string_view line : Split(page, '\n')) {
    if (line.starts_with('#') || !line.starts_with(family)) continue;
    samples.emplace_back(line.substr(0, line.rfind(' ')),
                         ParseNumber(line.substr(line.rfind(' ') + 1)).value());
  }
  return samples;
}

TEST(Page, SaysWhatPrometheusCppSaysOfTheSameSamples) {
  const std::vector<std::pair<std::string, double>> users = {
      {"plain", 0},          {"quote\"d", 0.07},     {"back\\slash", -1.5},          {"new\nline", 1e16},
      {"名前 {a=b},", 1e-9}, {"\\\"\n\\n", 1.0 / 3}, {"tab\t\r", 9007199254740993.0}};
  Snapshot snapshot;
  prometheus::MetricFamily family{
      "cluster_user_allocated", "What all of the user's jobs hold.", prometheus::MetricType::Gauge, {}};
  for (const auto& [name, value] : users) {
    snapshot.users.emplace_back(User{.name = name}).allocated.Set(Resource::kCpu, value);
    prometheus::ClientMetric& sample = family.metric.emplace_back();
    sample.label = {{"cluster", "c"}, {"source", "t"}, {"user", name}, {"resource", "cpu"}, {"unit", "core"}};
    sample.gauge.value = value;
  }
  const std::string page = PageOf(snapshot);
  const std::string reference = prometheus::TextSerializer().Serialize({family});

  EXPECT_NE(page.find(reference.substr(0, reference.find('{'))), std::string::npos);
  const auto ours = SamplesIn(page, family.name);
  const auto theirs = SamplesIn(reference, family.name);
  ASSERT_EQ(ours.size(), users.size());
  ASSERT_EQ(theirs.size(), users.size());
  for (std::size_t index = 0; index < users.size(); ++index) {
    EXPECT_EQ(ours[index].first, theirs[index].first);
    EXPECT_DOUBLE_EQ(ours[index].second, theirs[index].second);
  }
}

TEST(Page, OfManyBlocksIsOneGzipStreamToZlib) {
  Snapshot snapshot;
  for (int number = 0; number < 5000; ++number)
    snapshot.nodes.push_back({.name = std::to_string(number), .healthy = true});
  std::string zipped = PageOf(snapshot, true);
  const std::string plain = PageOf(snapshot);
  std::string inflated(plain.size() + 1, '\0');

  z_stream stream{.next_in = reinterpret_cast<Bytef*>(zipped.data()),
                  .avail_in = static_cast<uInt>(zipped.size())};
  stream.next_out = reinterpret_cast<Bytef*>(inflated.data());
  stream.avail_out = inflated.size();
  ASSERT_EQ(inflateInit2(&stream, 16 + MAX_WBITS), Z_OK);
  EXPECT_EQ(inflate(&stream, Z_FINISH), Z_STREAM_END);
  EXPECT_EQ(stream.avail_in, 0U);
  EXPECT_TRUE(inflated.substr(0, stream.total_out) == plain);
  inflateEnd(&stream);
  EXPECT_EQ(SamplesIn(plain, "cluster_node_healthy").size(), 5000U);
}

// name{label="value",...} with only the three escapes, and no value that is empty or too long.
bool IsWellFormed(std::string_view series) {
  std::size_t at = series.find('{');
  while (at != std::string_view::npos && series[at] != '}') {
    at = series.find_first_not_of("abcdefghijklmnopqrstuvwxyz_", at + 1);
    if (series.substr(at, 2) != "=\"") return false;
    std::size_t bytes = 0;
    for (at += 2; series.at(at) != '"'; ++at, ++bytes) {
      if (series[at] == '\\' && std::string_view("\\\"n").find(series.at(++at)) == std::string_view::npos)
        return false;
    }
    if (bytes == 0 || bytes > kMaxTextBytes || (series.at(++at) != ',' && series[at] != '}')) return false;
  }
  return at == series.size() - 1;
}

TEST(AnySnapshot, GivesAPageThatParsesAndRepeatsNoSeries) {
  std::size_t checked = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    Snapshot snapshot = RandomSnapshot(seed).Make();
    Finish(snapshot);
    const std::string page = PageOf(snapshot);
    ASSERT_TRUE(RepairUtf8(page) == page) << seed;
    std::set<std::string> seen;
    for (const auto& [series, value] : SamplesIn(page, "")) {
      ASSERT_TRUE(IsWellFormed(series)) << seed << series;
      ASSERT_TRUE(seen.insert(series).second) << seed << series;
    }
    checked += seen.size();
  }
  EXPECT_GT(checked, 10'000U);
}

}  // namespace
}  // namespace exporter
