#include "sources/host/machine.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdio>
#include <fstream>

namespace exporter::host {
namespace {

// Columns: user nice system idle iowait irq softirq steal guest guest_nice.
std::optional<double> UtilizationBetween(const char* before, const char* after) {
  const std::string path = testing::TempDir() + "stat" + std::to_string(getpid());
  CoreMeter meter(path);
  Node node;
  for (const char* row : {before, after}) {
    std::ofstream(path) << "cpu0 " << row << "\nintr 0\n";
    node = {};
    meter.Read(node);
  }
  std::remove(path.c_str());
  return node.cores.at(0).utilization;
}

TEST(CoreMeter, CountsGuestTimeOnceAndWaitingOrStolenTimeAsNotBusy) {
  EXPECT_EQ(UtilizationBetween("0 0 0 0 0 0 0 0 0 0", "10 5 5 25 25 3 2 25 10 5"), 0.25);
}

TEST(CoreMeter, AllowsIdleTimeToStepBackALittle) {
  EXPECT_EQ(UtilizationBetween("0 0 0 1000 50 0 0 0", "100 0 0 1000 48 0 0 0"), 1);
}

TEST(CoreMeter, GivesNoReadingAcrossARestartOrFromABadRow) {
  EXPECT_FALSE(UtilizationBetween("0 0 0 9000 0 0 0 0", "100 0 0 10 0 0 0 0"));
  EXPECT_FALSE(UtilizationBetween("500 0 0 0 0 0 0 0", "10 0 0 100 0 0 0 0"));
  EXPECT_FALSE(UtilizationBetween("0 0 0 0 0 0 0 0", "x 0 0 100 0 0 0 0"));
}

}  // namespace
}  // namespace exporter::host
