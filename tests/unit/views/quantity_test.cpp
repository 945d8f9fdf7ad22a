#include "views/quantity.h"

#include <gtest/gtest.h>

#include <limits>

namespace exporter::views {
namespace {

struct Written {
  double amount;
  const char* text;
};

void ExpectWritten(std::string_view resource, Unit unit, std::initializer_list<Written> cases) {
  for (const Written& each : cases)
    EXPECT_EQ(FormatAmount(resource, unit, each.amount), each.text) << each.amount;
}

TEST(FormatAmount, MemoryIsBinaryAndKeepsTheUnitChosenBeforeRounding) {
  ExpectWritten("memory", Unit::kByte,
                {{0, "0 B"},
                 {1000, "1,000 B"},
                 {1023, "1,023 B"},
                 {1024, "1 KiB"},
                 {1152, "1.13 KiB"},
                 {1048570, "1,023.99 KiB"},
                 {1048575, "1,024 KiB"},
                 {1048576, "1 MiB"},
                 {0x1p63, "8 EiB"},
                 {0x1p80, "1,048,576 EiB"}});
  ExpectWritten("hugepages-2Mi", Unit::kByte, {{4096, "4 KiB"}});
}

TEST(FormatAmount, StorageIsDecimalAndRoundsHalvesUpward) {
  for (const char* resource : {"ephemeral-storage", "disk"}) {
    ExpectWritten(resource, Unit::kByte,
                  {{999, "999 B"},
                   {1000, "1 kB"},
                   {1005, "1.01 kB"},
                   {1125, "1.13 kB"},
                   {999994, "999.99 kB"},
                   {999995, "1,000 kB"},
                   {1000000, "1 MB"}});
  }
}

TEST(FormatAmount, CpuIsInMillicoresBelowOneCore) {
  ExpectWritten("cpu", Unit::kCore,
                {{0, "0"},
                 {0.0004, "0"},
                 {0.001, "1m"},
                 {0.999, "999m"},
                 {1.004, "1"},
                 {1.005, "1.01"},
                 {1.015, "1.02"},
                 {1.5, "1.5"},
                 {1.995, "2"},
                 {999.995, "1,000"},
                 {1000, "1k"},
                 {0x1p63 / 1000, "9.22P"}});
}

TEST(FormatAmount, CountsMayBeFractions) {
  ExpectWritten("gpu", Unit::kInteger, {{0.25, "0.25"}, {999, "999"}, {1005, "1.01k"}, {999999, "1,000k"}});
}

TEST(FormatAmount, NegativeAmountsAreScaledToo) {
  ExpectWritten("cpu", Unit::kCore, {{-0.5, "-500m"}, {-0.0001, "0"}});
  ExpectWritten("memory", Unit::kByte, {{-512 * kMebibyte, "-512 MiB"}});
  ExpectWritten("gpu", Unit::kInteger, {{-0.001, "0"}});
}

TEST(FormatAmount, UnknownIsNotZero) {
  using Limits = std::numeric_limits<double>;
  EXPECT_EQ(FormatAmount(Resource::kCpu, std::nullopt), "n/a");
  ExpectWritten("cpu", Unit::kCore, {{Limits::quiet_NaN(), "n/a"}, {Limits::infinity(), "n/a"}});
}

TEST(FormatResources, PutsWellKnownResourcesFirstAndIgnoresCaseInTheRest) {
  Resources resources;
  EXPECT_EQ(FormatResources(resources), "n/a");
  resources.Add("Zebra", Unit::kInteger, 0);
  resources.Add("hugepages-32Mi", Unit::kByte, 0);
  resources.Add("hugepages-2Mi", Unit::kByte, 0);
  resources.Add("gpu", Unit::kInteger, 4);
  resources.Add("pods", Unit::kInteger, 110);
  resources.Add("cpu", Unit::kCore, 0.5);
  EXPECT_EQ(FormatResources(resources),
            "CPU: 500m, pods: 110, GPU: 4, hugepages-2Mi: 0 B, hugepages-32Mi: 0 B, Zebra: 0");
}

TEST(FormatPercent, RoundsHalvesUpwardWithNoCapOrComma) {
  EXPECT_EQ(FormatPercent(0.025), "3%");
  EXPECT_EQ(FormatPercent(0.285), "29%");
  EXPECT_EQ(FormatPercent(12.34), "1234%");
}

TEST(FormatPercents, NamesOnlyMemoryAndCpu) {
  Amounts ratios;
  ratios.Set(Resource::kGpu, 1);
  EXPECT_EQ(FormatPercents(ratios), "n/a");
  ratios.Set(Resource::kCpu, 0.75);
  ratios.Set(Resource::kMemory, 0.2);
  EXPECT_EQ(FormatPercents(ratios), "Memory: 20%, CPU: 75%");
}

TEST(FormatAge, PicksAUnitAndIsNeverNegative) {
  EXPECT_EQ(FormatAge(-3), "0 s");
  EXPECT_EQ(FormatAge(119), "119 s");
  EXPECT_EQ(FormatAge(600), "10 min");
  EXPECT_EQ(FormatAge(5 * 3600), "5 h");
  EXPECT_EQ(FormatAge(3 * 86400), "3 d");
}

}  // namespace
}  // namespace exporter::views
