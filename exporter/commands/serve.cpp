#include "commands/serve.h"

#include <unistd.h>

#include <csignal>

#include "io/log.h"
#include "serve/routes.h"
#include "web/server.h"

namespace exporter {
namespace {

// Before any thread starts, so that all inherit the mask and only sigwait() sees these.
sigset_t BlockControlSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) sigaddset(&signals, number);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  return signals;
}

// A name lookup, a KDC or a GPU driver can block a thread beyond reach. Nothing needs saving, so leave
// without it.
void ExitSoonAtTheLatest() {
  std::signal(SIGALRM, [](int) { _exit(0); });
  alarm(1);
}

void Reload(const std::function<Settings()>& load_settings, Pollers& pollers, OwnMetrics& own_metrics) {
  try {
    pollers.Run(pollers.Prepare(load_settings()));
    own_metrics.CountReload(true);
    Log(LogLevel::kInfo, "reloaded the settings");
  } catch (const SettingsError& error) {
    own_metrics.CountReload(false);
    Log(LogLevel::kError, std::string("keeping the last settings: ") + error.what());
  }
}

}  // namespace

int RunServe(const std::function<Settings()>& load_settings, const ServeFlags& flags) {
  const sigset_t signals = BlockControlSignals();
  OwnMetrics own_metrics;
  Pollers pollers;
  pollers.Run(pollers.Prepare(load_settings()));
  const WebServer server(
      {flags.listen_address, flags.web_config_file,
       [&](const WebRequest& request) { return Route(request, pollers.Current(), own_metrics); },
       [&](int status, double seconds) { own_metrics.CountRequest(status, seconds); }});
  Log(LogLevel::kInfo, "cluster_exporter " EXPORTER_VERSION " is listening on " + flags.listen_address);
  for (int number = 0; sigwait(&signals, &number) == 0 && number == SIGHUP;)
    Reload(load_settings, pollers, own_metrics);
  ExitSoonAtTheLatest();
  return 0;
}

}  // namespace exporter
