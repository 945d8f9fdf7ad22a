#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace exporter::hyperqueue {

template <typename Integer>
std::string LittleEndian(Integer value) {
  std::string bytes;
  for (unsigned shift = 0; shift < 8 * sizeof value; shift += 8) bytes += static_cast<char>(value >> shift);
  return bytes;
}

inline std::string EncodeU32(std::uint32_t value) { return LittleEndian(value); }

inline std::string EncodeText(std::string_view text) {
  return LittleEndian(std::uint64_t{text.size()}).append(text);
}

}  // namespace exporter::hyperqueue
