#include "settings/settings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/json.h"
#include "model/text.h"

namespace exporter {
namespace {

// These may stand at the top, for all sources, or in one source.
Keys WithPollKeys(Keys keys) {
  keys.insert(keys.end(),
              {"poll_interval", "timeout", "max_age", "max_jobs", "max_allocations", "max_tasks"});
  return keys;
}

Keys KeysOf(const SourceType& type) {
  Keys keys = WithPollKeys(type.keys);
  keys.insert(keys.end(), {"type", "cluster"});
  if (!type.host_scheduler.empty()) keys.emplace_back("host_exporters");
  return keys;
}

const SourceType& TypeOf(const Section& section, std::span<const SourceType> types) {
  Keys names;
  Keys all_keys;
  for (const SourceType& type : types) {
    names.push_back(type.name);
    std::ranges::copy(KeysOf(type), std::back_inserter(all_keys));
  }
  const std::optional<std::string> name = section.Choice("type", names);
  if (name) return *std::ranges::find(types, *name, &SourceType::name);
  section.Allow(all_keys);  // In case `type` is misspelt.
  section.Fail("type", "is needed");
}

SourceSettings ReadSource(const Section& section, const Section& top, std::span<const SourceType> types) {
  SourceSettings source{.type = TypeOf(section, types), .section = section};
  section.Allow(KeysOf(source.type));
  source.cluster = section.Text("cluster").value_or("default");
  if (source.cluster.empty()) section.Fail("cluster", "must not be empty");
  CleanText(source.cluster);

  const auto holder = [&](std::string_view key) -> const Section& {
    return section.Has(key) ? section : top;
  };
  const auto time = [&](std::string_view key, Duration usual) {
    return holder(key).Time(key).value_or(usual);
  };
  const auto count = [&](std::string_view key, std::size_t usual) {
    return holder(key).Count(key).value_or(usual);
  };
  SourceOptions& options = source.options;
  options.poll_interval = time("poll_interval", options.poll_interval);
  options.timeout = time("timeout", options.timeout);
  // Three polls, but never so short that one slow poll outlives the last one's data.
  source.max_age =
      time("max_age", std::max(3 * options.poll_interval, options.poll_interval + options.timeout));
  if (source.max_age <= options.poll_interval) {
    holder("max_age").Fail("max_age", "must be longer than poll_interval, or the series would come and go");
  }
  source.caps = {count("max_jobs", source.caps.jobs), count("max_allocations", source.caps.allocations),
                 count("max_tasks", source.caps.tasks)};
  return source;
}

std::string Quoted(std::string_view text) {
  std::string quoted;
  AppendJsonString(quoted, text);
  return quoted;
}

// Written out as the settings that they stand for, so that flags and files are read by the same code.
std::vector<Section> SectionsOfFlags(const SettingsFlags& flags, std::span<const SourceType> types) {
  std::map<std::string_view, std::vector<std::string>> addresses;
  for (const std::string_view flag : flags.sources) {
    const std::string_view name = flag.substr(0, flag.find('='));
    const Section typed = Section::Parse("type: " + Quoted(name), "--source");
    const SourceType& type = TypeOf(typed, types);
    std::vector<std::string>& own = addresses[type.name];
    if (flag.size() <= name.size() + 1) continue;
    if (type.address_key.empty())
      throw SettingsError(fmt::format("--source {}: takes no address", type.name));
    own.push_back(Quoted(flag.substr(name.size() + 1)));
  }
  std::vector<Section> sections;
  bool bridged = false;
  for (const auto& [name, own] : addresses) {
    const SourceType& type = *std::ranges::find(types, name, &SourceType::name);
    std::string text = fmt::format("type: {}\n", name);
    if (!own.empty()) text += fmt::format("{}:", type.address_key);
    for (const std::string& address : own) text += (own.size() == 1 ? " " : "\n- ") + address;
    if (!flags.host_exporters.empty() && !type.host_scheduler.empty()) {
      text += fmt::format("\nhost_exporters:\n  url: {}", Quoted(flags.host_exporters));
      bridged = true;
    }
    sections.push_back(Section::Parse(text, fmt::format("--source {}", name)));
  }
  if (!flags.host_exporters.empty() && !bridged) {
    throw SettingsError(
        "--host-exporters: needs a scheduler given with --source; in a file, use host_exporters");
  }
  return sections;
}

}  // namespace

bool SourceSettings::SameAs(const SourceSettings& other) const {
  return options.poll_interval == other.options.poll_interval && options.timeout == other.options.timeout &&
         max_age == other.max_age && caps == other.caps &&
         section.Fingerprint() == other.section.Fingerprint();
}

Settings LoadSettings(const SettingsFlags& flags, std::span<const SourceType> types) {
  const Section top =
      flags.config_file.empty() ? Section::Parse("", "settings") : Section::Load(flags.config_file);
  // More likely cut short than meant, and on a reload it would drop every source.
  if (!flags.config_file.empty() && top.Names().empty()) top.Fail("", "holds no settings");
  top.Allow(WithPollKeys({"sources", "exclude_metrics"}));
  std::vector<Section> sections = top.Children("sources");
  std::ranges::copy(SectionsOfFlags(flags, types), std::back_inserter(sections));
  if (sections.empty()) sections.push_back(Section::Parse("{type: host, cluster: local}", "settings"));

  Settings settings{.exclude_metrics = top.Texts("exclude_metrics")};
  for (const Section& section : sections) {
    SourceSettings source = ReadSource(section, top, types);
    for (const SourceSettings& earlier : settings.sources) {
      if (earlier.cluster != source.cluster || earlier.type.name != source.type.name) continue;
      section.Fail("cluster",
                   fmt::format("there is already a {} source for cluster \"{}\"; give each its own name",
                               source.type.name, source.cluster));
    }
    settings.sources.push_back(std::move(source));
  }
  return settings;
}

}  // namespace exporter
