#include "commands/console.h"

#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <thread>

#include "commands/sample.h"
#include "io/error.h"

namespace exporter {
namespace {

void ShowProgress(const std::stop_token& stop, std::optional<Duration> expected) {
  const Clock::time_point start = Clock::now();
  int width = 0;
  do {
    const double elapsed = Seconds(Clock::now() - start);
    width = expected ? std::fprintf(stderr, "\rMeasuring: %.0f of %.0f s",
                                    std::min(elapsed, Seconds(*expected)), std::ceil(Seconds(*expected)))
                     : std::fprintf(stderr, "\rAsking the sources: %.0f s", elapsed);
  } while (SleepUntil(Deadline::After(std::chrono::seconds(1), stop)));
  std::fprintf(stderr, "\r%*s\r", width, "");
}

}  // namespace

void Print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error(Reason::kOther, "cannot write to standard output");
  }
}

std::vector<SourceStatus> SampleWithProgress(const Settings& settings, std::optional<Duration> window) {
  std::jthread progress;
  if (isatty(STDERR_FILENO) != 0) progress = std::jthread(ShowProgress, window);
  return SampleOnce(settings, window);
}

}  // namespace exporter
