#include "views/characters.h"

#include <gtest/gtest.h>

namespace exporter::views {
namespace {

TEST(Printable, SpellsOutWhatWouldSteerATerminal) {
  EXPECT_EQ(Printable("a\x1b[2J\r\n\x7f"), R"(a\u001b[2J\u000d\u000a\u007f)");
  EXPECT_EQ(Printable("\xc2\x9b"), R"(\u009b)");
  EXPECT_EQ(Printable("naïve 数据"), "naïve 数据");
}

TEST(Printable, RepairsInvalidBytes) { EXPECT_EQ(Printable("a\x9b").find('\x9b'), std::string::npos); }

TEST(DisplayWidth, CountsWideCharactersTwiceAndCombiningMarksNever) {
  EXPECT_EQ(DisplayWidth("a数据"), 5U);
  EXPECT_EQ(DisplayWidth("e\u0301"), 1U);
}

TEST(Shorten, KeepsBothEnds) {
  EXPECT_EQ(Shorten("application_0042", 16), "application_0042");
  EXPECT_EQ(Shorten("application_0042", 9), "appl…0042");
}

TEST(Shorten, SplitsNeitherAWideCharacterNorAMarkFromItsLetter) {
  EXPECT_EQ(Shorten("数据处理任务", 7), "数…务");
  EXPECT_EQ(Shorten("abcde\u0301fg", 5), "ab…fg");
}

}  // namespace
}  // namespace exporter::views
