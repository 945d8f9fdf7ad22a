#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

struct inflate_state;

namespace exporter {

using ByteSink = std::function<void(std::string_view)>;

// Text deflated on its own and left open-ended, so that any sequence of blocks makes one gzip stream
// without being compressed again.
struct DeflatedBlock {
  std::string bytes;
  std::uint32_t crc = 0;
  std::uint32_t plain_bytes = 0;
};

class Deflater {
 public:
  DeflatedBlock Deflate(std::string_view text);

 private:
  std::vector<std::uint8_t> workspace_;
  std::vector<std::uint8_t> output_;
};

// The length of the blocks as gzip, or as plain text.
std::size_t JoinedSize(std::span<const DeflatedBlock* const> blocks, bool gzip);
void WriteJoined(std::span<const DeflatedBlock* const> blocks, bool gzip, const ByteSink& sink);

// Inflates a stream that arrives in pieces. Throws Error(kParse) if it is damaged.
class Inflater {
 public:
  enum class Framing : std::uint8_t { kGzip, kNone };
  explicit Inflater(Framing framing);
  ~Inflater();
  void Feed(std::string_view piece, const ByteSink& sink);
  bool Finished() const;

 private:
  std::unique_ptr<inflate_state> state_;
};

}  // namespace exporter
