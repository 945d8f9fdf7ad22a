#include <CLI/CLI.hpp>
#include <exception>
#include <iostream>

#include "commands/check.h"
#include "commands/once.h"
#include "commands/report.h"
#include "commands/serve.h"
#include "io/log.h"
#include "io/process.h"
#include "sources/types.h"

namespace exporter {
namespace {

constexpr int kWrongUsage = 2;

// A flag that takes one of a few words, each standing for a value.
template <typename Value, typename Target>
CLI::Option* AddChoice(CLI::App& app, const std::string& name, Target& target,
                       const std::vector<std::pair<std::string, Value>>& choices, const std::string& help) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& choice : choices) words.push_back(choice.first);
  const auto choose = [&target, choices](const std::string& word) {
    for (const auto& choice : choices) {
      if (choice.first == word) target = choice.second;
    }
  };
  return app.add_option_function<std::string>(name, choose, help)
      ->check(CLI::IsMember(words).description(""))
      ->type_name(CLI::detail::join(words, "|"));
}

const CLI::App* AddReportCommand(CLI::App& app, ReportFlags& flags) {
  using views::GridView;
  using views::Grouping;
  CLI::App& report =
      *app.add_subcommand("report", "Show who holds idle allocations; exit 1 if a source is down");
  views::Selection& selection = flags.request.selection;
  CLI::Option* by = AddChoice<Grouping>(report, "--by", flags.request.by,
                                        {{"job", Grouping::kJob},
                                         {"user", Grouping::kUser},
                                         {"queue", Grouping::kQueue},
                                         {"node", Grouping::kNode}},
                                        "One ranking, instead of jobs, users and nodes");
  AddChoice<Resource>(report, "--resource", selection.resource,
                      {{"cpu", Resource::kCpu},
                       {"memory", Resource::kMemory},
                       {"gpu", Resource::kGpu},
                       {"disk", Resource::kDisk}},
                      "What to rank by (default: cpu)");
  report.add_option("--top", selection.top, "Rows in each ranking; 0 for all (default: 10)")
      ->check(CLI::Range(0, 1'000'000'000).description(""))
      ->type_name("N");
  report.add_option("--user", selection.user, "Rank only what this user holds")->type_name("NAME");
  const auto set_window = [&flags](const std::string& text) {
    flags.window = ParseDuration(text);
    if (!flags.window) throw CLI::ValidationError("--window", "must be a time such as 30s or 2m");
  };
  report.add_option_function<std::string>("--window", set_window, "Average use over this long, such as 30s")
      ->type_name("TIME");
  AddChoice<ReportFormat>(
      report, "--format", flags.format,
      {{"table", ReportFormat::kTable}, {"json", ReportFormat::kJson}, {"csv", ReportFormat::kCsv}},
      "JSON and CSV have plain numbers in base units (default: table)");
  CLI::Option* node = report.add_option("--node", flags.request.node, "Draw this node's cores and GPUs")
                          ->type_name("NAME")
                          ->excludes(by);
  AddChoice<GridView>(report, "--view", flags.request.view,
                      {{"worker", GridView::kWorker}, {"node", GridView::kNode}},
                      "Held cores first, or all cores alike")
      ->needs(node);
  return &report;
}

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
  const CLI::App* check =
      app.add_subcommand("check", "Try each source and say what to mend; exit 1 on a failure");
  ReportFlags report_flags;
  const CLI::App* report = AddReportCommand(app, report_flags);

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : kWrongUsage;
  }
  SetUpProcess();
  SetUpLog(log_level, log_format);
  const auto load_settings = [&] { return LoadSettings(settings_flags, SourceTypes()); };
  if (once->parsed()) return RunOnce(load_settings());
  if (check->parsed()) return RunCheck(load_settings(), serve_flags.web_config_file);
  if (report->parsed()) return RunReport(load_settings(), report_flags);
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
