#include "sources/yunikorn/kubernetes_text.h"

#include <algorithm>
#include <ctime>
#include <optional>
#include <span>
#include <string>

#include "io/error.h"
#include "model/text.h"

namespace exporter::yunikorn {
namespace {

// The fraction is kept apart because dividing by 1000 is exact where multiplying by 0.001 is not.
struct Suffix {
  std::string_view text;
  double times = 1;
  double over = 1;
};

constexpr Suffix kQuantitySuffixes[] = {
    {""},           {"n", 1, 1e9},  {"u", 1, 1e6},  {"m", 1, 1e3},  {"k", 1e3},     {"M", 1e6},
    {"G", 1e9},     {"T", 1e12},    {"P", 1e15},    {"E", 1e18},    {"Ki", 0x1p10}, {"Mi", 0x1p20},
    {"Gi", 0x1p30}, {"Ti", 0x1p40}, {"Pi", 0x1p50}, {"Ei", 0x1p60},
};
constexpr Suffix kTimeSuffixes[] = {{"h", 3600},    {"m", 60},      {"s"},
                                    {"ms", 1, 1e3}, {"µs", 1, 1e6}, {"ns", 1, 1e9}};
constexpr std::string_view kDecimalCharacters = "0123456789.";

std::optional<double> Scale(std::string_view digits, std::string_view suffix, std::span<const Suffix> known) {
  const std::optional<double> number = ParseNumber(digits);
  const auto found =
      std::find_if(known.begin(), known.end(), [suffix](const Suffix& each) { return each.text == suffix; });
  if (!number || *number < 0 || found == known.end()) return std::nullopt;
  return *number * found->times / found->over;
}

// Removes and returns the first `length` characters, or all of them.
std::string_view TakeFront(std::string_view& text, std::size_t length) {
  const std::string_view front = text.substr(0, length);
  text.remove_prefix(front.size());
  return front;
}

}  // namespace

double ParseQuantity(std::string_view text) {
  // An exponent ends in a digit and so stays with the number: 1E3 is a thousand, but 1E is 10^18.
  const std::string_view number = TakeFront(text, text.find_last_of(kDecimalCharacters) + 1);
  if (const auto value = Scale(number, text, kQuantitySuffixes)) return *value;
  throw Error(Reason::kParse, "not a Kubernetes quantity");
}

double ParseWindowSeconds(std::string_view text) {
  double seconds = 0;
  do {
    const std::string_view number = TakeFront(text, text.find_first_not_of(kDecimalCharacters));
    const auto term = Scale(number, TakeFront(text, text.find_first_of(kDecimalCharacters)), kTimeSuffixes);
    if (!term) throw Error(Reason::kParse, "not a duration");
    seconds += *term;
  } while (!text.empty());
  return seconds;
}

double ParseTimestampSeconds(std::string_view text) {
  const std::string terminated(text);
  std::tm time{};
  if (strptime(terminated.c_str(), "%Y-%m-%dT%H:%M:%SZ", &time) != terminated.c_str() + terminated.size()) {
    throw Error(Reason::kParse, "not a timestamp");
  }
  return static_cast<double>(timegm(&time));
}

}  // namespace exporter::yunikorn
