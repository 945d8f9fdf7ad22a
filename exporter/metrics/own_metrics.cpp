#include "metrics/own_metrics.h"

#include <dirent.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>
#include <sys/resource.h>
#include <unistd.h>

#include "io/deadline.h"
#include "io/files.h"
#include "model/text.h"

namespace exporter {
namespace {

using prometheus::MetricType;

std::optional<double> OpenFileCount() {
  const std::unique_ptr<DIR, int (*)(DIR*)> folder(opendir("/proc/self/fd"), closedir);
  if (!folder) return std::nullopt;
  double count = -3;  // The two dot entries, and the folder itself.
  while (readdir(folder.get()) != nullptr) ++count;
  return count;
}

void AddProcessFamilies(double start_seconds, std::vector<prometheus::MetricFamily>& families) {
  const auto add = [&](const char* name, const char* help, std::optional<double> value,
                       MetricType type = MetricType::Gauge) {
    if (!value) return;
    prometheus::ClientMetric sample;
    sample.gauge.value = sample.counter.value = *value;
    families.push_back({name, help, type, {sample}});
  };
  const std::string statm = TryReadFile("/proc/self/statm").value_or("");
  const std::vector<std::string_view> pages = Split(statm, ' ');
  const auto bytes = [&](std::size_t column) -> std::optional<double> {
    const std::optional<double> count = column < pages.size() ? ParseNumber(pages[column]) : std::nullopt;
    return count ? std::optional(*count * static_cast<double>(sysconf(_SC_PAGESIZE))) : std::nullopt;
  };
  timespec cpu{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &cpu);
  add("process_cpu_seconds_total", "User and system CPU time spent.",
      static_cast<double>(cpu.tv_sec) + static_cast<double>(cpu.tv_nsec) / 1e9, MetricType::Counter);
  add("process_resident_memory_bytes", "Resident memory size.", bytes(1));
  add("process_virtual_memory_bytes", "Virtual memory size.", bytes(0));
  add("process_open_fds", "Open file descriptors.", OpenFileCount());
  add("process_max_fds", "The limit on open file descriptors.", static_cast<double>(sysconf(_SC_OPEN_MAX)));
  add("process_start_time_seconds", "When the process started.", start_seconds);
}

}  // namespace

struct OwnMetrics::Families {
  prometheus::Gauge& AddGauge(const char* name, const char* help, const prometheus::Labels& labels = {}) {
    return prometheus::BuildGauge().Name(name).Help(help).Register(registry).Add(labels);
  }

  prometheus::Registry registry;
  double start_seconds = UnixSeconds();
  prometheus::Gauge& build =
      AddGauge("cluster_exporter_build_info", "The exporter's version.", {{"version", EXPORTER_VERSION}});
  prometheus::Gauge& reloaded = AddGauge("cluster_exporter_config_last_reload_successful",
                                         "1 if the settings in force are the file's newest, else 0.");
  prometheus::Gauge& reloaded_at = AddGauge("cluster_exporter_config_last_reload_success_timestamp_seconds",
                                            "When the settings in force were read.");
  prometheus::Family<prometheus::Histogram>& requests =
      prometheus::BuildHistogram()
          .Name("cluster_exporter_http_request_duration_seconds")
          .Help("Time taken to make a reply, before it is sent.")
          .Register(registry);
};

OwnMetrics::OwnMetrics() : families_(std::make_unique<Families>()) {
  families_->build.Set(1);
  CountReload(true);
}

OwnMetrics::~OwnMetrics() = default;

void OwnMetrics::CountReload(bool worked) {
  families_->reloaded.Set(worked ? 1 : 0);
  if (worked) families_->reloaded_at.Set(UnixSeconds());
}

void OwnMetrics::CountRequest(int status, double seconds) {
  const prometheus::Histogram::BucketBoundaries buckets = {0.001, 0.01, 0.1, 1};
  families_->requests.Add({{"code", std::to_string(status)}}, buckets).Observe(seconds);
}

std::vector<prometheus::MetricFamily> OwnMetrics::Collect() const {
  std::vector<prometheus::MetricFamily> families = families_->registry.Collect();
  AddProcessFamilies(families_->start_seconds, families);
  return families;
}

std::string OwnMetrics::Text(const PageWriter& writer) const {
  std::vector<prometheus::MetricFamily> families = Collect();
  std::erase_if(families,
                [&](const prometheus::MetricFamily& family) { return writer.Excludes(family.name); });
  return prometheus::TextSerializer().Serialize(families);
}

}  // namespace exporter
