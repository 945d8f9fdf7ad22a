#include "sources/failover.h"

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace exporter {

int AnswersFirst(Reason reason) { return reason == Reason::kConnect || reason == Reason::kTimeout ? 0 : 1; }

void TryEachAddress(std::size_t& current, std::size_t count, const Deadline& deadline, FailureRank rank,
                    const std::function<void(const Deadline& share)>& attempt) {
  const std::size_t first = current;
  std::vector<Error> failures;
  do {
    try {
      return attempt(deadline.Share(count - failures.size()));
    } catch (const Error& error) {
      failures.push_back(error);
      current = (current + 1) % count;
    }
  } while (failures.size() < count && !deadline.Passed());

  // The last to be asked gets all the time that is left, and a slow one may need that.
  current = (first + 1) % count;

  // So the order of asking changes from poll to poll, and the error must not.
  std::map<std::string_view, const Error*> by_message;
  for (const Error& error : failures) by_message.emplace(error.what(), &error);
  const Error* telling = by_message.begin()->second;
  std::string causes;
  for (const auto& [message, error] : by_message) {
    if (rank(error->reason()) > rank(telling->reason())) telling = error;
    causes.append(causes.empty() ? "" : "; ").append(message);
  }
  throw Error(telling->reason(), causes, telling->cure());
}

}  // namespace exporter
