#include "sources/hyperqueue/client.h"

#include <algorithm>

#include "io/error.h"

namespace exporter::hyperqueue {
namespace {

template <typename Record>
std::vector<Record> SortedById(std::vector<Record> records) {
  std::sort(records.begin(), records.end(),
            [](const Record& left, const Record& right) { return left.id < right.id; });
  return records;
}

}  // namespace

std::vector<Worker> Client::Workers(const Deadline& deadline) {
  return SortedById(DecodeWorkers(Call(Request::Workers(), deadline), access_.layout));
}

std::vector<JobInfo> Client::ActiveJobs(const Deadline& deadline) {
  std::vector<JobInfo> jobs = DecodeJobs(Call(Request::Jobs(), deadline), access_.layout);
  std::erase_if(jobs, [](const JobInfo& job) { return !job.Active(); });
  return SortedById(std::move(jobs));
}

std::optional<JobDetail> Client::Detail(std::uint32_t job, const Deadline& deadline) {
  return DecodeJobDetail(Call(Request::JobDetail(job), deadline), access_.layout);
}

std::string Client::Call(const Request& request, const Deadline& deadline) {
  try {
    if (!connection_) connection_.emplace(access_, deadline);
    connection_->Send(request, deadline);
    return connection_->Receive(deadline);
  } catch (const Error&) {
    connection_.reset();  // A late reply would be taken for the answer to the next request.
    throw;
  }
}

}  // namespace exporter::hyperqueue
