#include "io/gzip.h"

#include <isa-l/crc.h>
#include <isa-l/igzip_lib.h>
#include <zlib.h>

#include <array>

#include "io/error.h"

namespace exporter {
namespace {

constexpr std::string_view kGzipHeader("\x1f\x8b\x08\0\0\0\0\0\0\x03", 10);
constexpr std::string_view kEmptyFinalBlock("\x03\0", 2);
constexpr std::size_t kGzipTrailerBytes = 8;

// ISA-L takes its input through a pointer to non-const, but does not write to it.
std::uint8_t* InputBytes(std::string_view text) {
  return reinterpret_cast<std::uint8_t*>(const_cast<char*>(text.data()));
}

void AppendLittleEndian(std::string& out, std::uint32_t value) {
  for (unsigned shift = 0; shift < 32; shift += 8) out += static_cast<char>(value >> shift);
}

}  // namespace

DeflatedBlock Deflater::Deflate(std::string_view text) {
  workspace_.resize(ISAL_DEF_LVL1_MEDIUM);
  output_.resize(std::max(output_.size(), text.size() + text.size() / 16 + ISAL_DEF_MAX_HDR_SIZE));
  isal_zstream stream;
  isal_deflate_stateless_init(&stream);
  stream.level = 1;
  stream.level_buf = workspace_.data();
  stream.level_buf_size = workspace_.size();
  stream.flush = FULL_FLUSH;
  stream.next_in = InputBytes(text);
  stream.avail_in = text.size();
  stream.next_out = output_.data();
  stream.avail_out = output_.size();
  if (isal_deflate_stateless(&stream) != COMP_OK) throw Error(Reason::kOther, "cannot compress the page");
  return {std::string(reinterpret_cast<const char*>(output_.data()), stream.total_out),
          crc32_gzip_refl(0, InputBytes(text), text.size()), static_cast<std::uint32_t>(text.size())};
}

std::size_t JoinedSize(std::span<const DeflatedBlock* const> blocks, bool gzip) {
  std::size_t size = gzip ? kGzipHeader.size() + kEmptyFinalBlock.size() + kGzipTrailerBytes : 0;
  for (const DeflatedBlock* block : blocks) size += gzip ? block->bytes.size() : block->plain_bytes;
  return size;
}

void WriteJoined(std::span<const DeflatedBlock* const> blocks, bool gzip, const ByteSink& sink) {
  if (!gzip) {
    Inflater inflater(Inflater::Framing::kNone);
    for (const DeflatedBlock* block : blocks) inflater.Feed(block->bytes, sink);
    return inflater.Feed(kEmptyFinalBlock, sink);
  }
  constexpr std::size_t kWriteBytes = 65536;
  std::string pending(kGzipHeader);
  uLong crc = 0;
  for (const DeflatedBlock* block : blocks) {
    crc = crc32_combine(crc, block->crc, block->plain_bytes);
    pending += block->bytes;
    if (pending.size() < kWriteBytes) continue;
    sink(pending);
    pending.clear();
  }
  pending += kEmptyFinalBlock;
  AppendLittleEndian(pending, crc);
  AppendLittleEndian(pending, JoinedSize(blocks, false));
  sink(pending);
}

Inflater::Inflater(Framing framing) : state_(std::make_unique_for_overwrite<inflate_state>()) {
  isal_inflate_init(state_.get());
  state_->crc_flag = framing == Framing::kGzip ? ISAL_GZIP : ISAL_DEFLATE;
}

Inflater::~Inflater() = default;

void Inflater::Feed(std::string_view piece, const ByteSink& sink) {
  std::array<char, 131072> buffer;
  state_->next_in = InputBytes(piece);
  state_->avail_in = piece.size();
  do {
    state_->next_out = reinterpret_cast<std::uint8_t*>(buffer.data());
    state_->avail_out = buffer.size();
    if (isal_inflate(state_.get()) != ISAL_DECOMP_OK)
      throw Error(Reason::kParse, "the reply's gzip is damaged");
    if (state_->avail_out < buffer.size()) sink({buffer.data(), buffer.size() - state_->avail_out});
  } while (!Finished() && (state_->avail_in > 0 || state_->avail_out == 0));
}

bool Inflater::Finished() const { return state_->block_state == ISAL_BLOCK_FINISH; }

}  // namespace exporter
