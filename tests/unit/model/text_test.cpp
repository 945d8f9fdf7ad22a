#include "model/text.h"

#include <gtest/gtest.h>

namespace exporter {
namespace {

std::string Cleaned(std::string text) {
  CleanText(text);
  return text;
}

TEST(CleanText, LeavesValidTextAlone) { EXPECT_EQ(Cleaned("naïve \"名前\"\n"), "naïve \"名前\"\n"); }

TEST(CleanText, KeepsNamesApartThatDifferOnlyInInvalidBytes) {
  EXPECT_EQ(Cleaned("job\xff"), "job\uFFFDFF");
  EXPECT_EQ(Cleaned("job\xfe"), "job\uFFFDFE");
}

TEST(CleanText, KeepsNamesApartThatDifferOnlyPastTheCut) {
  const std::string start(300, 'x');
  EXPECT_EQ(Cleaned(start + "a").size(), kMaxTextBytes);
  EXPECT_NE(Cleaned(start + "a"), Cleaned(start + "b"));
}

TEST(CleanText, CutsBetweenCharacters) {
  for (std::string text : {"", "a", "ab"}) {
    for (int count = 0; count < 100; ++count) text += "名";
    EXPECT_EQ(RepairUtf8(Cleaned(text)), Cleaned(text));
  }
}

TEST(ParseNumber, TakesOnlyAWholeFiniteNumber) {
  EXPECT_EQ(ParseNumber("-1.5e3"), -1500);
  for (const char* text : {"", "1x", " 1", "nan", "inf", "1e999"})
    EXPECT_EQ(ParseNumber(text), std::nullopt) << text;
}

}  // namespace
}  // namespace exporter
