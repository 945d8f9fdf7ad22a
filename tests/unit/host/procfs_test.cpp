#include "sources/host/procfs.h"

#include <gtest/gtest.h>

#include <atomic>

namespace exporter::host {
namespace {

using namespace std::string_view_literals;

TEST(Environment, KeepsOnlyNamedVariablesThatAreWhole) {
  const Environment environment("HQ_ACCESS_KEY=secret\0HQ_JOB_ID=7\0HQ_JOB_ID=8\0USER\0HQ_TASK_ID=12"sv);
  EXPECT_EQ(environment.text(), "HQ_JOB_ID=7\0"sv);
}

std::atomic<bool> released;
std::atomic<int> hanging_calls;

std::optional<std::string> EchoUnlessHung(const std::string& input) {
  if (input == "hangs") {
    ++hanging_calls;
    released.wait(false);
  }
  return input;
}

TEST(Errands, ACallThatHangsCostsOnlyItselfAndIsNotRepeated) {
  Errands errands;
  const Deadline deadline = Deadline::After(std::chrono::minutes(1));
  for (int poll = 0; poll < 2; ++poll) {
    const auto outcomes = errands.Run(EchoUnlessHung, {"a", "hangs", "b"}, deadline);
    EXPECT_EQ(outcomes.at(0).result, "a");
    EXPECT_FALSE(outcomes.at(1).finished);
    EXPECT_EQ(outcomes.at(2).result, "b");
  }
  EXPECT_EQ(hanging_calls, 1);

  released = true;
  released.notify_all();
  while (!errands.Run(EchoUnlessHung, {"hangs"}, deadline).at(0).finished) ASSERT_FALSE(deadline.Passed());
}

}  // namespace
}  // namespace exporter::host
