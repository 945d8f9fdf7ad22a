#include <gtest/gtest.h>
#include <sodium.h>

#include <algorithm>
#include <type_traits>

#include "io/error.h"
#include "io/files.h"
#include "model/text.h"
#include "sources/hyperqueue/cipher.h"

namespace exporter::hyperqueue {
namespace {

std::string FromHex(std::string_view hex) {
  std::string bytes(hex.size(), '\0');
  std::size_t size = 0;
  sodium_hex2bin(reinterpret_cast<unsigned char*>(bytes.data()), bytes.size(), hex.data(), hex.size(), " ",
                 &size, nullptr);
  return bytes.substr(0, size);
}

std::string Recorded(const std::string& file) { return ReadFile(FIXTURES "/hyperqueue/" + file); }

// The lines of a recording that start with `prefix`, as bytes.
std::vector<std::string> RecordedLines(const std::string& file, std::string_view prefix = {}) {
  const std::string text = Recorded(file);
  std::vector<std::string> lines;
  for (const std::string_view line : Split(text, '\n')) {
    if (line.starts_with(prefix)) lines.push_back(FromHex(line.substr(prefix.size())));
  }
  return lines;
}

std::vector<std::string> RecordedFrames(std::string_view prefix) {
  std::vector<std::string> frames = RecordedLines("cluster-0.26.2/wire.txt", prefix);
  for (std::string& frame : frames) frame.erase(0, 4);
  return frames;
}

Cipher RecordedCipher(const std::string& greeting) {
  Cipher::Challenge challenge{};
  std::copy(greeting.end() - challenge.size(), greeting.end(), challenge.begin());
  return {ParseAccess(Recorded("cluster-0.26.2/access.json"), "", std::nullopt).key, challenge};
}

static_assert(!std::is_constructible_v<Request, std::string>);
static_assert(!std::is_constructible_v<Request, std::initializer_list<char>>);
static_assert(!std::is_default_constructible_v<Request>);

TEST(HyperQueueRequest, HasTheBytesThatRealServersAnswered) {
  EXPECT_EQ(Request::Workers().bytes(), FromHex("06000000 00000000 01"));
  EXPECT_EQ(Request::Jobs().bytes(), FromHex("04000000 00000000 00 00"));
  EXPECT_EQ(Request::JobDetail(0xfe030201).bytes(),
            FromHex("03000000 02000000 0100000000000000 010203fe 01000000 01000000 00"));
  EXPECT_EQ(Request::Events().bytes(), FromHex("0f000000 01000000 01 00 04000000"));
}

TEST(HyperQueueCipher, OpensWhatARealServerSent) {
  const std::string greeting = RecordedFrames("events > ").at(0);
  const std::vector<std::string> received = RecordedFrames("events < ");
  Cipher cipher = RecordedCipher(greeting);

  EXPECT_EQ(cipher.Greeting(), greeting);
  cipher.Answer(received.at(0));
  cipher.Verify(received.at(1));
  std::vector<std::string> opened;
  for (std::size_t frame = 2; frame < received.size(); ++frame)
    opened.push_back(cipher.Open(received[frame]));

  EXPECT_EQ(opened, RecordedLines("cluster-0.26.2/events.hex"));
}

TEST(HyperQueueCipher, RefusesAProofMadeForAnotherChallenge) {
  const std::vector<std::string> received = RecordedFrames("events < ");
  Cipher cipher = RecordedCipher(RecordedFrames("calls > ").at(0));
  cipher.Answer(received.at(0));

  EXPECT_THROW(cipher.Verify(received.at(1)), Error);
}

template <typename Decode>
void ExpectOnlyWholeMessages(const std::string& file, Layout layout, Decode decode) {
  for (const std::string& message : RecordedLines(file)) {
    decode(message, layout);
    for (std::size_t size = 0; size < message.size(); ++size) {
      EXPECT_THROW(decode(message.substr(0, size), layout), Error) << file << " cut to " << size;
    }
    EXPECT_THROW(decode(message + '\0', layout), Error) << file;
  }
}

TEST(HyperQueueMessages, AreRefusedIfCutAnywhereOrExtended) {
  for (const auto& [folder, layout] :
       {std::pair("cluster-0.26.2", Layout::k26), std::pair("lab-0.25.0", Layout::k25)}) {
    ExpectOnlyWholeMessages(std::string(folder) + "/workers.hex", layout, DecodeWorkers);
    ExpectOnlyWholeMessages(std::string(folder) + "/jobs.hex", layout, DecodeJobs);
    ExpectOnlyWholeMessages(std::string(folder) + "/job-details.hex", layout, DecodeJobDetail);
  }
  ExpectOnlyWholeMessages("lab-0.27.0/events.hex", Layout::k26, DecodeEvent);
}

}  // namespace
}  // namespace exporter::hyperqueue
