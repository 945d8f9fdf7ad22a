#include "io/json_stream.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "io/error.h"
#include "io/log.h"
#include "model/text.h"

namespace exporter {
namespace {

// The stream looks at this many bytes at once, one bit for each.
constexpr std::size_t kBlockBytes = 64;

using ByteVector = char __attribute__((vector_size(16)));

// One bit for each byte of a comparison's result.
template <typename Comparison>
std::uint64_t BitsOf(Comparison comparison) {
#ifdef __SSE2__
  return static_cast<std::uint16_t>(__builtin_ia32_pmovmskb128(std::bit_cast<ByteVector>(comparison)));
#else
  std::uint64_t bits = 0;
  for (unsigned index = 0; index < sizeof comparison; ++index) bits |= (comparison[index] & 1U) << index;
  return bits;
#endif
}

struct BlockMarks {
  std::uint64_t quotes = 0;
  std::uint64_t backslashes = 0;
  std::uint64_t brackets = 0;
};

BlockMarks MarksOf(const char* block) {
  BlockMarks marks;
#pragma GCC unroll 4
  for (std::size_t offset = 0; offset < kBlockBytes; offset += sizeof(ByteVector)) {
    ByteVector bytes;
    std::memcpy(&bytes, block + offset, sizeof bytes);
    const ByteVector curled = bytes | 0x20;  // Turns [ and ] into { and }.
    marks.quotes |= BitsOf(bytes == '"') << offset;
    marks.backslashes |= BitsOf(bytes == '\\') << offset;
    marks.brackets |= BitsOf((curled == '{') | (curled == '}')) << offset;
  }
  return marks;
}

// Bit n of the result is the parity of bits 0 to n: set from an opening quote up to the closing one.
std::uint64_t RunningParity(std::uint64_t bits) {
#pragma GCC unroll 6
  for (unsigned shift = 1; shift < kBlockBytes; shift *= 2) bits ^= bits << shift;
  return bits;
}

[[noreturn]] void RefuseNesting() {
  throw Error(Reason::kLimit, fmt::format("the reply nests deeper than {} levels", JsonDocument::kMaxDepth));
}

}  // namespace

JsonStream::JsonStream(std::vector<JsonList> lists) : lists_(std::move(lists)), delivered_(lists_.size()) {}

std::uint64_t JsonStream::BracketsOutsideStrings(std::string_view block) {
  BlockMarks marks;
  if (block.size() == kBlockBytes) {
    marks = MarksOf(block.data());
  } else {
    std::array<char, kBlockBytes> padded{};
    block.copy(padded.data(), padded.size());
    marks = MarksOf(padded.data());
  }
  std::uint64_t escaped = std::exchange(escaped_, false) ? 1 : 0;
  for (std::uint64_t left = marks.backslashes & ~escaped; left != 0; left &= (left - 1) & ~escaped) {
    const auto next = static_cast<std::size_t>(std::countr_zero(left)) + 1;
    if (next == block.size()) {
      escaped_ = true;
    } else {
      escaped |= std::uint64_t{1} << next;
    }
  }
  const std::uint64_t in_string =
      RunningParity(marks.quotes & ~escaped) ^ (in_string_ ? ~std::uint64_t{0} : 0);
  in_string_ = (in_string >> (kBlockBytes - 1)) != 0;
  return marks.brackets & ~in_string;
}

void JsonStream::CheckStart(std::string_view piece) {
  const std::string_view text = Trim(piece);
  if (text.empty()) return;
  started_ = true;
  if (text[0] == '{' || text[0] == '[') return;
  throw Error(Reason::kParse,
              text[0] == '<' ? "the reply is HTML or XML, not JSON" : "the reply is not JSON");
}

void JsonStream::Feed(std::string_view piece) {
  if (!started_) CheckStart(piece);
  std::size_t unheld = 0;
  for (std::size_t offset = 0; offset < piece.size(); offset += kBlockBytes) {
    for (auto bits = BracketsOutsideStrings(piece.substr(offset, kBlockBytes)); bits != 0; bits &= bits - 1) {
      const std::size_t at = offset + std::countr_zero(bits);
      const bool opens = piece[at] == '{' || piece[at] == '[';
      if (passed_depth_ > 0) {
        passed_depth_ = opens ? passed_depth_ + 1 : passed_depth_ - 1;
        if (passed_depth_ > JsonDocument::kMaxDepth) RefuseNesting();
        if (passed_depth_ == 0 && std::exchange(dropping_, false)) unheld = at;
        continue;
      }
      Hold(piece.substr(unheld, at - unheld));
      unheld = at + 1;
      opens ? Open(piece[at]) : Close(piece[at]);
    }
  }
  if (!dropping_) Hold(piece.substr(unheld));
}

void JsonStream::Hold(std::string_view text) {
  if (held_.size() + text.size() > kMaxHeldBytes) {
    throw Error(Reason::kLimit,
                fmt::format("the reply has a record larger than {} MiB", kMaxHeldBytes >> 20));
  }
  held_ += text;
}

std::string_view JsonStream::LastKey() const {
  const std::string_view text = std::string_view(held_).substr(levels_.back().start);
  const std::size_t end = text.rfind('"');
  if (end == std::string_view::npos) return {};
  const std::size_t start = text.rfind('"', end - 1) + 1;
  return text.substr(start, std::min(end - start, kMaxTextBytes));
}

const JsonList* JsonStream::ListAtPath() const {
  for (const JsonList& list : lists_) {
    if (list.path.starts_with('*') ? path_.ends_with(list.path.substr(1)) : path_ == list.path) return &list;
  }
  return nullptr;
}

bool JsonStream::PathLeadsToList() const {
  return path_.empty() || std::ranges::any_of(lists_, [this](const JsonList& list) {
           return list.path.starts_with('*') ||
                  (list.path.starts_with(path_) && list.path.substr(path_.size()).starts_with('.'));
         });
}

void JsonStream::Open(char bracket) {
  if (levels_.size() >= JsonDocument::kMaxDepth) RefuseNesting();
  const Level* parent = levels_.empty() ? nullptr : &levels_.back();
  const bool in_array = parent != nullptr && parent->is_array;
  const bool is_record = in_array && parent->list != nullptr;
  Level level{.path_bytes = path_.size(), .is_array = bracket == '['};
  if (is_record) {
    DropSeparators(*parent);
    if (parent->list->started) parent->list->started();
  }
  if (parent != nullptr && !in_array) path_.append(path_.empty() ? "" : ".").append(LastKey());
  if (level.is_array && !in_array) level.list = ListAtPath();
  level.start = held_.size();
  held_ += bracket;

  dropping_ = level.list != nullptr && !level.list->read;
  if (!dropping_ && (is_record || level.list != nullptr || PathLeadsToList())) {
    levels_.push_back(level);
  } else {
    passed_depth_ = 1;
    path_.resize(level.path_bytes);
  }
}

void JsonStream::Close(char bracket) {
  if (levels_.empty()) throw Error(Reason::kParse, "the reply is not valid JSON (a bracket closes nothing)");
  const Level level = levels_.back();
  levels_.pop_back();
  path_.resize(level.path_bytes);
  if (level.list != nullptr) DropSeparators(level);
  held_ += bracket;
  if (levels_.empty() || levels_.back().list == nullptr) return;
  Deliver(*levels_.back().list, std::string_view(held_).substr(level.start));
  held_.resize(level.start);
}

// Anything between two records but a comma is a number or a string where a record should be.
void JsonStream::DropSeparators(const Level& list_level) {
  const JsonList& list = *list_level.list;
  if (held_.find_first_not_of(", \t\r\n", list_level.start + 1) != std::string::npos) {
    if (list.started) list.started();
    if (list.skipped) list.skipped();
  }
  held_.resize(list_level.start + 1);
}

void JsonStream::Deliver(const JsonList& list, std::string_view record) {
  if (++delivered_[&list - lists_.data()] > kMaxRecords) {
    throw Error(Reason::kLimit, fmt::format("the reply has a list of more than {} records", kMaxRecords));
  }
  try {
    list.read(record_.Parse(record));
  } catch (const Error& error) {
    if (error.reason() != Reason::kParse) throw;
    Log(LogLevel::kDebug, fmt::format("skipped a record of {}: {}", list.path, error.what()));
    if (list.skipped) list.skipped();
  }
}

JsonDocument JsonStream::Finish() {
  if (!started_) throw Error(Reason::kParse, "the reply is empty");
  if (!levels_.empty()) {
    throw Error(Reason::kParse, "the reply's JSON is cut short",
                "Look for errors in the service or a proxy before it.");
  }
  record_.Parse(held_);
  return std::move(record_);
}

}  // namespace exporter
