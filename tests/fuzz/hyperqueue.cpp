// The input is what a server could send, each piece after its u64 length: the access file, its greeting and
// its answer, the lists of workers and jobs, one job's description, and then a counted list of events.

#include <cstddef>
#include <cstdint>

#include "io/error.h"
#include "model/finish.h"
#include "sources/hyperqueue/cipher.h"
#include "sources/hyperqueue/reader.h"
#include "sources/hyperqueue/translate.h"

namespace exporter::hyperqueue {
namespace {

// A piece that is refused does not keep the later ones from being tried.
template <typename Read>
void Try(Reader& input, Read read) {
  const std::string piece(input.Text());  // A copy, so that AddressSanitizer sees a read past its end.
  try {
    read(piece);
  } catch (const Error&) {
    return;
  }
}

void Run(Reader input) {
  Access access;
  Try(input, [&](std::string_view piece) { access = ParseAccess(piece, "access.json", std::nullopt); });
  Cipher cipher(access.key, {});
  Try(input, [&](std::string_view piece) { cipher.Answer(piece); });
  Try(input, [&](std::string_view piece) { cipher.Verify(piece); });

  State state;
  Try(input, [&](std::string_view piece) { state.workers = DecodeWorkers(piece, access.layout); });
  Try(input, [&](std::string_view piece) { state.jobs = DecodeJobs(piece, access.layout); });
  Try(input, [&](std::string_view piece) {
    const auto detail = DecodeJobDetail(piece, access.layout);
    if (!detail) return;
    for (const JobInfo& job : state.jobs) state.details[job.id] = *detail;
  });
  std::map<std::uint32_t, Window> windows;
  for (std::size_t left = input.Count(); left > 0; --left) {
    Try(input, [&](std::string_view piece) {
      if (const auto overview = DecodeEvent(piece, access.layout)) windows[overview->worker].Add(*overview);
    });
  }
  for (auto& [worker, window] : windows) state.readings[worker] = window.Close();
  Snapshot snapshot = ToSnapshot(state);
  Finish(snapshot);
}

}  // namespace
}  // namespace exporter::hyperqueue

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try {
    exporter::hyperqueue::Run({{reinterpret_cast<const char*>(data), size}, "input"});
  } catch (const exporter::Error&) {
    return 0;
  }
  return 0;
}
