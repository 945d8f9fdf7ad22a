// The input is taken as each of a master's pages.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "sources/angel/training.h"
#include "sources/source.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace exporter;
  const std::string_view html(reinterpret_cast<const char*>(data), size);
  Snapshot snapshot;
  angel::Training training;
  ReadPart(snapshot, "progress", [&] { training.progress = angel::ReadProgressPage(html); });
  ReadPart(snapshot, "overview", [&] { angel::HasNoWorkersYet(html); });
  ReadPart(snapshot, "groups", [&] { training.finished_groups = angel::ReadGroupList(html); });
  ReadPart(snapshot, "group", [&] { training.newest_attempts = angel::ReadNewestAttempts(html); });
  training.GroupsInDoubt();
  training.Describe(snapshot.jobs.emplace_back());
  return 0;
}
