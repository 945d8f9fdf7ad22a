#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace exporter::hyperqueue {

// Reads bincode, HyperQueue's encoding: little-endian values with no names or padding. Every read is
// checked against the bytes left, and throws Error(kParse) if it does not fit.
class Reader {
 public:
  // `what` names the message in errors. Both must outlive the reader.
  Reader(std::string_view bytes, std::string_view what) : bytes_(bytes), what_(what) {}

  std::uint32_t U32();
  std::uint64_t U64();
  float F32();
  // A bool, or whether an optional value follows.
  bool Flag();
  // Which of an enum's `variants` follows.
  std::uint32_t Variant(std::uint32_t variants);
  // The length of a list whose items take at least `item_bytes` each.
  std::size_t Count(std::size_t item_bytes = 1);
  std::string_view Text() { return Take(Count()); }
  double DurationSeconds();
  // An RFC 3339 date in UTC, as Unix time.
  double DateSeconds();

  void Skip(std::size_t bytes) { Take(bytes); }
  void SkipList(std::size_t item_bytes) { Take(Count(item_bytes) * item_bytes); }
  void SkipOptional(std::size_t bytes) { Take(Flag() ? bytes : 0); }
  void SkipTexts(std::size_t count);

  // Bytes left over mean that the layout is not the one we assumed.
  void End() const;
  [[noreturn]] void Fail(std::string_view problem) const;

 private:
  std::string_view Take(std::size_t bytes);

  std::string_view bytes_;
  std::string_view what_;
};

}  // namespace exporter::hyperqueue
