#include "sources/slurm/source.h"

#include "settings/client.h"
#include "sources/slurm/cluster.h"
#include "sources/slurm/restd.h"

namespace exporter::slurm {
namespace {

constexpr int kUsualPort = 6820;

// `unix:/path` is how slurmrestd itself is given a socket.
RestdAddress ReadAddress(const Section& settings, std::string_view text) {
  constexpr std::string_view kUnix = "unix:";
  if (!text.starts_with(kUnix) && !text.starts_with('/')) {
    return {.url = NormalizeUrl(settings, "urls", text, kUsualPort)};
  }
  if (text.starts_with(kUnix)) text.remove_prefix(kUnix.size());
  while (text.starts_with("//")) text.remove_prefix(1);
  if (!text.starts_with('/'))
    settings.Fail("urls", "a socket needs its full path, as in unix:/run/slurmrestd.socket");
  return {.url = "http://localhost", .unix_socket = std::string(text)};
}

Restd ReadRestd(const Section& settings) {
  std::vector<RestdAddress> addresses;
  for (const std::string& text : settings.Texts("urls")) addresses.push_back(ReadAddress(settings, text));
  if (addresses.empty()) settings.Fail("urls", "needs the address of slurmrestd");

  HttpSettings http = ReadHttpSettings(settings);
  const Section jwt = settings.Child("jwt");
  jwt.Allow({"user", "token_file"});
  const Secret token{.file = jwt.Path("token_file").value_or(""), .file_prefix = "SLURM_JWT="};
  if (settings.Has("jwt") && token.Empty()) jwt.Fail("token_file", "is needed");
  if (!token.Empty()) http.headers.push_back({"X-SLURM-USER-TOKEN", token});
  if (const auto user = jwt.Text("user")) http.headers.push_back({"X-SLURM-USER-NAME", {.value = *user}});
  return {std::move(addresses), std::move(http), token};
}

bool JobsEnabled(const Section& settings) {
  const Section jobs = settings.Child("jobs");
  jobs.Allow({"enabled"});
  return jobs.Flag("enabled").value_or(true);
}

class SlurmSource : public Source {
 public:
  explicit SlurmSource(const Section& settings)
      : restd_(ReadRestd(settings)), with_jobs_(JobsEnabled(settings)) {}

  // One request at a time, because each takes locks in slurmctld.
  Snapshot Poll(const Deadline& deadline) override {
    ClusterReader cluster;
    restd_.Find(deadline, [&](const FetchList& fetch) { cluster.ReadNodes(fetch); });
    if (with_jobs_) cluster.ReadJobs(restd_.Fetcher(deadline));
    cluster.ReadPartitions(restd_.Fetcher(deadline));
    return cluster.Take();
  }

 private:
  Restd restd_;
  bool with_jobs_;
};

}  // namespace

SourceType Type() {
  return {.name = "slurm",
          .keys = WithClientKeys({"urls", "jwt", "jobs"}),
          .address_key = "urls",
          .host_scheduler = "slurm",
          .make = [](const Section& settings, const SourceOptions&) -> std::unique_ptr<Source> {
            return std::make_unique<SlurmSource>(settings);
          }};
}

}  // namespace exporter::slurm
