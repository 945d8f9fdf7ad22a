#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace exporter {

inline constexpr std::size_t kMaxTextBytes = 256;

// Replaces each invalid byte with U+FFFD and its two hex digits, so that different names stay different.
std::string RepairUtf8(std::string_view text);

// Makes text valid UTF-8 of at most `max_bytes`. Text that is cut ends in a hash of the whole.
void CleanText(std::string& text, std::size_t max_bytes = kMaxTextBytes);

std::string Lower(std::string_view text);
std::string_view Trim(std::string_view text);
// Leaves out empty pieces.
std::vector<std::string_view> Split(std::string_view text, char separator);
// The whole text as a finite number, whatever the locale.
std::optional<double> ParseNumber(std::string_view text);

}  // namespace exporter
