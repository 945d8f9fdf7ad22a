#include "sources/yunikorn/source.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "io/http.h"
#include "io/url.h"
#include "settings/client.h"
#include "sources/failover.h"
#include "sources/yunikorn/metrics_api.h"
#include "sources/yunikorn/records.h"

namespace exporter::yunikorn {
namespace {

constexpr int kRestPort = 9080;

std::string PartitionPath(const std::string& partition) { return "partition/" + PercentEncode(partition); }

// 404 from 1.5 and 400 before, so only the message tells it from a missing route.
bool IsQueueGone(const HttpReply& reply) { return reply.body.find("Queue not found") != std::string::npos; }

// Requests go one after another, because each of the big lists costs the scheduler much memory.
class YuniKornSource : public Source {
 public:
  explicit YuniKornSource(const Section& settings)
      : urls_(ReadUrls(settings, "urls", kRestPort)),
        http_(ReadHttpSettings(settings), urls_),
        metrics_api_(MetricsApi::FromSettings(settings)) {}

  Snapshot Poll(const Deadline& deadline) override {
    Snapshot snapshot;
    TryEachAddress(current_, urls_.size(), deadline, AnswersFirst,
                   [&](const Deadline& share) { partitions_ = ReadPartitions(share); });
    ReadNodes(snapshot, deadline);

    // Each part leaves time for those after it, should it hang.
    const std::size_t last_parts = metrics_api_ ? 2 : 1;
    ReadPart(snapshot, "version", [&] { snapshot.version = ReadVersion(deadline.Share(last_parts + 2)); });
    ReadPart(snapshot, "queues", [&] { ReadQueues(snapshot, deadline.Share(last_parts + 1)); });
    ReadPart(snapshot, "jobs", [&] { ReadJobs(snapshot, deadline.Share(last_parts)); });
    if (metrics_api_) ReadPart(snapshot, "metrics_api", [&] { metrics_api_->Measure(snapshot, deadline); });
    return snapshot;
  }

 private:
  std::vector<std::string> ReadPartitions(const Deadline& deadline) {
    const std::string url = UrlOf("partitions");
    const std::string check_address =
        "Check that the address is YuniKorn's: port 9080 of yunikorn-service, or its web UI on 9889.";
    std::vector<std::string> names;
    try {
      const JsonDocument reply = http_.GetJson({.url = url}, deadline);
      for (const Json partition : reply.root().Items()) names.emplace_back(partition["name"].String());
    } catch (const HttpStatusError& error) {
      if (error.reply().status != 404) throw;
      throw Error(error.reason(), error.what(), check_address);
    } catch (const Error& error) {
      if (error.reason() != Reason::kParse) throw;
      throw Error(Reason::kParse, url + ": the reply is no list of YuniKorn partitions", check_address);
    }
    if (names.empty()) {
      throw Error(Reason::kStandby, url + ": the scheduler has no partition yet",
                  "Wait for YuniKorn to finish starting; if this lasts, read its log.");
    }
    return names;
  }

  void ReadNodes(Snapshot& snapshot, const Deadline& deadline) {
    const PodListener listener = metrics_api_ ? metrics_api_->StartPoll() : nullptr;
    const auto read = [&](const Json& node) {
      snapshot.nodes.push_back(ReadNode(node, snapshot.skipped, listener));
    };
    for (const std::string& partition : partitions_) {
      GetList(PartitionPath(partition) + "/nodes", {{"", read, CountSkipped(snapshot, "node")}}, deadline);
    }
  }

  std::string ReadVersion(const Deadline& deadline) {
    const JsonDocument clusters = GetList("clusters", {}, deadline);
    for (const Json cluster : clusters.root().Items()) {
      for (const Json shim : cluster["rmBuildInformation"].Items()) {
        if (shim["buildVersion"].Present()) return std::string(shim["buildVersion"].String());
      }
    }
    return {};
  }

  void ReadQueues(Snapshot& snapshot, const Deadline& deadline) {
    std::vector<Queue> queues;
    Resources pending;
    for (const std::string& partition : partitions_) {
      const JsonDocument root = http_.GetJson({.url = UrlOf(PartitionPath(partition) + "/queues")}, deadline);
      std::vector<Queue> tree = ReadQueueTree(root.root(), partition, snapshot.skipped);
      pending.Add(tree.front().pending);
      std::move(tree.begin(), tree.end(), std::back_inserter(queues));
    }
    snapshot.queues = std::move(queues);
    snapshot.totals.pending = std::move(pending);
  }

  void ReadJobs(Snapshot& snapshot, const Deadline& deadline) {
    ApplicationReader reader(snapshot.skipped);
    for (const std::string& partition : partitions_) {
      try {
        GetList(PartitionPath(partition) + "/applications/active", reader.Lists(partition), deadline);
      } catch (const HttpStatusError& error) {
        if (error.reply().status != 404) throw;
        ReadJobsByQueue(snapshot, partition, reader, deadline);
      }
    }
    snapshot.jobs = reader.TakeJobs();
  }

  // Before 1.5, applications are listed only by leaf queue.
  void ReadJobsByQueue(const Snapshot& snapshot, const std::string& partition, ApplicationReader& reader,
                       const Deadline& deadline) {
    if (snapshot.PartFailed("queues") || snapshot.skipped.Get("queue") > 0) {
      throw Error(Reason::kOther, "this YuniKorn lists applications by queue, and not every queue was read",
                  "Mend the reading of queues first.");
    }
    for (const Queue& queue : snapshot.queues) {
      if (!queue.leaf || queue.partition != partition) continue;
      try {
        GetList(PartitionPath(partition) + "/queue/" + PercentEncode(queue.path) + "/applications",
                reader.Lists(partition), deadline);
      } catch (const HttpStatusError& error) {
        if (!IsQueueGone(error.reply())) throw;
      }
    }
  }

  JsonDocument GetList(const std::string& path, std::vector<JsonList> lists, const Deadline& deadline) {
    const std::string url = UrlOf(path);
    JsonDocument rest = http_.GetJson({.url = url}, deadline, std::move(lists));
    if (!rest.root().IsArray()) throw Error(Reason::kParse, url + ": the reply is not a list");
    return rest;
  }

  std::string UrlOf(const std::string& path) const { return urls_[current_] + "/ws/v1/" + path; }

  std::vector<std::string> urls_;
  std::size_t current_ = 0;
  HttpClient http_;
  std::unique_ptr<MetricsApi> metrics_api_;
  std::vector<std::string> partitions_;
};

std::unique_ptr<Source> Make(const Section& settings, const SourceOptions& /*options*/) {
  return std::make_unique<YuniKornSource>(settings);
}

}  // namespace

SourceType Type() {
  return {.name = "yunikorn",
          .keys = WithClientKeys({"urls", "metrics_api"}),
          .address_key = "urls",
          .host_scheduler = "kubernetes",
          .make = Make};
}

}  // namespace exporter::yunikorn
