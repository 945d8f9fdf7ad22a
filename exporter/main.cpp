#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>

#include "commands/once.h"
#include "commands/serve.h"
#include "io/log.h"
#include "io/process.h"
#include "sources/types.h"

namespace exporter {
namespace {

constexpr int kWrongUsage = 2;

int Run(int argc, char** argv) {
  CLI::App app("Shows what is allocated and idle in a cluster, where, and who holds it.", "cluster_exporter");
  app.set_version_flag("--version", "cluster_exporter " EXPORTER_VERSION);
  app.fallthrough();
  app.require_subcommand(0, 1);

  SettingsFlags settings_flags;
  app.add_option("--config.file", settings_flags.config_file, "The settings, in YAML")->type_name("FILE");
  app.add_option("--source", settings_flags.sources,
                 "A source to poll, as cluster \"default\"; may be repeated")
      ->type_name("TYPE[=ADDRESS]")
      ->allow_extra_args(false);
  app.add_option("--host-exporters", settings_flags.host_exporters,
                 "Where its host exporters are, as in http://{node}:10140")
      ->type_name("URL");
  ServeFlags serve_flags;
  app.add_option("--web.listen-address", serve_flags.listen_address, "Where to serve")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  app.add_option("--web.config.file", serve_flags.web_config_file, "TLS and passwords for scrapers")
      ->type_name("FILE");
  std::string log_level = "info";
  std::string log_format = "logfmt";
  app.add_option("--log.level", log_level)
      ->check(CLI::IsMember({"debug", "info", "warn", "error"}))
      ->capture_default_str();
  app.add_option("--log.format", log_format)->check(CLI::IsMember({"logfmt", "json"}))->capture_default_str();

  app.add_subcommand("serve", "Poll and serve (the default)");
  const CLI::App* once = app.add_subcommand("once", "Print one metrics page; exit 1 if a source is down");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }
  SetUpProcess();
  SetUpLog(log_level, log_format);
  const auto load_settings = [&] { return LoadSettings(settings_flags, SourceTypes()); };
  if (once->parsed()) return RunOnce(load_settings());
  return RunServe(load_settings, serve_flags);
}

}  // namespace
}  // namespace exporter

int main(int argc, char** argv) {
  try {
    return exporter::Run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "cluster_exporter: " << error.what() << '\n';
    return dynamic_cast<const exporter::SettingsError*>(&error) != nullptr ? exporter::kWrongUsage : 1;
  }
}
