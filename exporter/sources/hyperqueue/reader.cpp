#include "sources/hyperqueue/reader.h"

#include <endian.h>
#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <ctime>
#include <string>

#include "io/error.h"
#include "model/text.h"

namespace exporter::hyperqueue {
namespace {

template <typename Integer>
Integer Load(std::string_view bytes) {
  Integer value = 0;
  std::memcpy(&value, bytes.data(), sizeof value);
  return value;
}

}  // namespace

std::uint32_t Reader::U32() { return le32toh(Load<std::uint32_t>(Take(4))); }

std::uint64_t Reader::U64() { return le64toh(Load<std::uint64_t>(Take(8))); }

float Reader::F32() { return std::bit_cast<float>(U32()); }

bool Reader::Flag() {
  const char byte = Take(1).front();
  if (byte != 0 && byte != 1) Fail("a flag is neither 0 nor 1");
  return byte == 1;
}

std::uint32_t Reader::Variant(std::uint32_t variants) {
  const std::uint32_t index = U32();
  if (index >= variants) Fail("a value is of an unknown kind");
  return index;
}

std::size_t Reader::Count(std::size_t item_bytes) {
  const std::uint64_t count = U64();
  if (count > bytes_.size() / item_bytes) Fail("a length is larger than what follows it");
  return static_cast<std::size_t>(count);
}

double Reader::DurationSeconds() {
  const auto seconds = static_cast<double>(U64());
  return seconds + U32() / 1e9;
}

double Reader::DateSeconds() {
  const std::string text(Text());
  std::tm parts{};
  const char* rest = strptime(text.c_str(), "%Y-%m-%dT%H:%M:", &parts);
  const std::string_view tail = rest != nullptr ? rest : "";
  const auto seconds = tail.ends_with('Z') ? ParseNumber(tail.substr(0, tail.size() - 1)) : std::nullopt;
  if (!seconds) Fail("a date is malformed");
  return static_cast<double>(timegm(&parts)) + *seconds;
}

void Reader::SkipTexts(std::size_t count) {
  for (; count > 0; --count) Text();
}

void Reader::End() const {
  if (!bytes_.empty()) Fail("bytes are left over");
}

void Reader::Fail(std::string_view problem) const {
  throw Error(
      Reason::kParse, fmt::format("cannot decode HyperQueue's {}: {}", what_, problem),
      "Check that the access file belongs to this server, and that `protocol`, if set, is its version.");
}

std::string_view Reader::Take(std::size_t bytes) {
  if (bytes > bytes_.size()) Fail("it ends early");
  const std::string_view taken = bytes_.substr(0, bytes);
  bytes_.remove_prefix(bytes);
  return taken;
}

}  // namespace exporter::hyperqueue
