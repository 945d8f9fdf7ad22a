#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/http.h"
#include "sources/angel/training.h"

namespace exporter::angel {

// Reads the pages of one job's master through YARN's web proxy, each in the light of the last.
// It must stay where it is while its calls are in flight.
class Visit {
 public:
  Visit(std::string application_id, std::string tracking_url, std::string user_name);

  // Nothing if the job's address is not one to ask.
  std::optional<HttpClient::Call> Start();

  const std::string& application_id() const { return application_id_; }
  bool started() const { return started_; }
  // Why there is no training(); until the last page is read, that time ran out.
  const std::optional<Error>& failure() const { return failure_; }
  const Training& training() const { return training_; }

 private:
  using Next = std::optional<HttpClient::Call>;
  using Step = Next (Visit::*)(const HttpReply& reply);

  HttpClient::Call Ask(const std::string& page, Step step);
  Next OnProgress(const HttpReply& reply);
  Next OnOverview(const HttpReply& reply);
  Next OnFinishedGroups(const HttpReply& reply);
  Next OnGroup(const HttpReply& reply);
  Next AskNextGroup();
  Next Succeed();

  std::string application_id_;
  std::string tracking_url_;
  std::string user_name_;
  bool started_ = false;
  std::optional<Error> failure_;
  Training training_;
  std::vector<int> groups_to_ask_;
};

}  // namespace exporter::angel
