// Settings files, with the durations and addresses in them.

#include <cstdint>

#include "io/url.h"
#include "settings/client.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace exporter;
  const std::string text(reinterpret_cast<const char*>(data), size);
  ParseDuration(text);
  IsSafeLink(text);
  try {
    const Section section = Section::Parse(text, "input", "/");
    section.Allow(WithClientKeys({"urls", "timeout", "max_jobs", "type"}));
    section.Time("timeout");
    section.Count("max_jobs");
    section.Choice("type", {"yarn", "host"});
    ReadHttpSettings(section);
    ReadUrls(section, "urls", 80);
    section.Fingerprint();
  } catch (const SettingsError&) {
    return 0;
  }
  return 0;
}
