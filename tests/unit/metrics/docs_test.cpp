#include <gtest/gtest.h>
#include <prometheus/metric_family.h>

#include <cstdlib>
#include <fstream>

#include "io/files.h"
#include "metrics/catalogue.h"
#include "metrics/own_metrics.h"
#include "model/text.h"

namespace exporter {
namespace {

std::string Row(std::string_view name, const std::vector<std::string_view>& labels, std::string_view help) {
  std::string listed;
  for (const std::string_view label : labels)
    listed.append(listed.empty() ? "`" : ", `").append(label).append("`");
  return "| `" + std::string(name) + "` | " + listed + " | " + std::string(help) + " |\n";
}

std::string Tables() {
  const std::string head = "\n\n| Family | Labels | Meaning |\n|---|---|---|\n";
  std::string text = "\n## About each source" + head;
  for (const Family& family : Catalogue()) text += Row(family.name, Split(family.labels, ' '), family.help);
  text += "\n## About the exporter" + head;
  OwnMetrics own;
  own.CountRequest(200, 0);
  for (const prometheus::MetricFamily& family : own.Collect()) {
    std::vector<std::string_view> labels;
    for (const auto& label : family.metric[0].label) labels.emplace_back(label.name);
    text += Row(family.name, labels, family.help);
  }
  return text;
}

TEST(MetricsDocument, ListsTheCatalogue) {
  const std::string path = FIXTURES "/../../docs/metrics.md";
  const std::string mark = "<!-- The rest is generated: UPDATE_DOCS=1 build/unit_tests -->\n";
  const std::string document = ReadFile(path);
  ASSERT_NE(document.find(mark), std::string::npos);
  const std::string expected = document.substr(0, document.find(mark)) + mark + Tables();
  if (std::getenv("UPDATE_DOCS") != nullptr) std::ofstream(path) << expected;
  EXPECT_EQ(ReadFile(path), expected) << "Out of date; run UPDATE_DOCS=1 build/unit_tests";
}

}  // namespace
}  // namespace exporter
