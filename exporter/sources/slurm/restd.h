#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <vector>

#include "io/http.h"
#include "sources/slurm/cluster.h"

namespace exporter::slurm {

struct RestdAddress {
  std::string url;
  std::string unix_socket;
};

// One or more slurmrestd daemons of a cluster: finds one that answers and an API version that it serves,
// and puts their failures into words.
class Restd {
 public:
  // `token` only serves to explain refusals; what is sent is in `http`.
  Restd(std::vector<RestdAddress> addresses, HttpSettings http, Secret token);

  // Tries `read` on each address and version, starting with those that worked last, until it does not throw.
  void Find(const Deadline& deadline, const std::function<void(const FetchList&)>& read);

  // Fetches from where Find() ended.
  FetchList Fetcher(const Deadline& deadline);

 private:
  static constexpr int kOldestVersion = 38;
  static constexpr int kNewestVersion = 45;

  void FindVersion(const Deadline& deadline, const std::function<void(const FetchList&)>& read);
  std::string Fetch(const JsonList& list, const Deadline& deadline);
  Error Refusal(std::string_view list, const std::string& answer, bool unauthorized) const;
  std::string Where() const;

  std::vector<RestdAddress> addresses_;
  HttpClient http_;
  Secret token_;
  std::size_t address_ = 0;
  int version_ = kNewestVersion;
};

}  // namespace exporter::slurm
