#include "sources/worker_rounds.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>
#include <thread>

#include "io/http.h"
#include "io/log.h"
#include "settings/client.h"

namespace exporter {
namespace {

// Enough for 10,000 workers of which a tenth hang for 10 s to fit in a minute, and in 1,024 open files.
constexpr std::size_t kWorkersAtOnce = 256;
constexpr Duration kIntervalPerWorker{6};
constexpr Duration kLongestInterval = std::chrono::seconds(60);
constexpr int kRoundsUntilExpiry = 3;
constexpr std::size_t kMaxWorkerReplyBytes = std::size_t{16} << 20;

}  // namespace

class Rounds::State {
 public:
  State(RoundSettings settings, std::vector<std::string> paths, Read read)
      : settings_(std::move(settings)),
        paths_(std::move(paths)),
        read_(std::move(read)),
        http_(HttpClient::ForWorkers(settings_.http)),
        documents_(paths_.size()) {}

  Results Update(std::vector<Worker> workers, const Deadline& deadline) {
    SetWorkers(std::move(workers));
    if (settings_.source.one_shot) {
      RunRound(deadline.stop);
    } else if (!thread_.joinable()) {
      thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
    }
    return Collect();
  }

 private:
  struct Entry {
    std::string url;
    Reading reading;
    long read_in_round = 0;
    long asked_in_round = 0;         // Rounds count from 1.
    std::optional<Problem> problem;  // Of the last attempt.
  };

  struct Visit {
    Worker worker;
    std::vector<std::optional<std::string>> bodies;
  };

  void SetWorkers(std::vector<Worker> workers) {
    std::unordered_map<std::string, Entry> kept;
    kept.reserve(workers.size());
    const std::lock_guard lock(mutex_);
    for (Worker& worker : workers) {
      auto known = entries_.extract(worker.key);
      if (known && known.mapped().url == worker.url) {
        kept.insert(std::move(known));
      } else {
        kept.emplace(std::move(worker.key), Entry{.url = std::move(worker.url)});
      }
    }
    entries_ = std::move(kept);
    const Duration needed =
        std::min(kLongestInterval, kIntervalPerWorker * static_cast<Duration::rep>(workers.size()));
    interval_ = settings_.interval.value_or(std::max(settings_.source.poll_interval, needed));
  }

  Results Collect() {
    const std::lock_guard lock(mutex_);
    Results results;
    std::size_t failed = 0;
    const Entry* example = nullptr;
    for (const auto& [key, entry] : entries_) {
      if (entry.asked_in_round == 0) continue;
      const bool fresh =
          settings_.source.one_shot ? !entry.problem : round_ - entry.read_in_round < kRoundsUntilExpiry;
      results.by_key.emplace(key, fresh ? entry.reading : nullptr);
      if (fresh && !entry.problem) continue;
      ++failed;
      if (entry.problem && (example == nullptr || entry.url < example->url)) example = &entry;
    }
    if (failed > 0) {
      const Problem late{"their turn did not come in time",
                         "Lower `timeout` or raise `poll_interval` for them."};
      const Problem& problem = example != nullptr ? *example->problem : late;
      results.part = {
          settings_.part,
          Problem{fmt::format("{} of {} gave no reading: {}", failed, entries_.size(), problem.cause),
                  fmt::format("{} They have their own settings, under `{}`.", problem.cure, settings_.part)}};
    } else if (!results.by_key.empty() || entries_.empty()) {
      results.part = {settings_.part, std::nullopt};
    }
    return results;
  }

  void Run(const std::stop_token& stop) {
    Clock::time_point next;
    do {
      try {
        next = RunRound(stop);
      } catch (const std::exception& error) {
        Log(LogLevel::kError, fmt::format("a round of {} failed: {}", settings_.part, error.what()));
        next = Clock::now() + settings_.source.poll_interval;
      }
    } while (SleepUntil({next, stop}));
  }

  // Returns when the next round is due.
  Clock::time_point RunRound(const std::stop_token& stop) {
    const Clock::time_point start = Clock::now();
    std::unique_lock lock(mutex_);
    // A request is never cut below its timeout, so slow workers can stretch a short interval.
    const Duration interval = interval_;
    const Duration length = std::max(interval, settings_.source.timeout);
    std::vector<Visit> visits = PlanVisits();
    ++round_;
    lock.unlock();

    auto next = visits.begin();
    const auto take = [&]() -> std::optional<HttpClient::Call> {
      return next == visits.end() ? std::nullopt : std::optional(NextCall(*next++));
    };
    http_.GetMany(take, kWorkersAtOnce, settings_.source.timeout, {start + length, stop});
    if (settings_.source.one_shot) {
      const Error unasked(Reason::kTimeout, "the round ended before their turn");
      for (; next != visits.end(); ++next) Record(next->worker, nullptr, ProblemOf(unasked));
    }
    return start + interval;
  }

  // Workers that answer go first, so that those that hang use up only what time is left; and among
  // equals the longest unasked, so that none is always cut off.
  std::vector<Visit> PlanVisits() const {
    std::vector<const std::pair<const std::string, Entry>*> order;
    order.reserve(entries_.size());
    for (const auto& item : entries_) order.push_back(&item);
    std::ranges::sort(order, {}, [](const auto* item) {
      return std::pair(item->second.problem.has_value(), item->second.asked_in_round);
    });
    std::vector<Visit> visits;
    visits.reserve(order.size());
    for (const auto* item : order) visits.push_back({{item->first, item->second.url}, {}});
    return visits;
  }

  HttpClient::Call NextCall(Visit& visit) {
    const auto done = [this, &visit](HttpReply* reply,
                                     const Error* error) -> std::optional<HttpClient::Call> {
      const bool answered = reply != nullptr && reply->status == 200;
      if (!answered && visit.bodies.empty()) {
        Record(visit.worker, nullptr,
               error != nullptr ? ProblemOf(*error) : ProblemOf(HttpStatusError(std::move(*reply))));
        return std::nullopt;
      }
      visit.bodies.push_back(answered ? std::optional(std::move(reply->body)) : std::nullopt);
      if (visit.bodies.size() < paths_.size()) return NextCall(visit);
      FinishVisit(visit);
      return std::nullopt;
    };
    const bool last = visit.bodies.size() + 1 == paths_.size();
    return {{.url = visit.worker.url + paths_[visit.bodies.size()],
             .max_bytes = kMaxWorkerReplyBytes,
             .keep_nothing = last},
            done};
  }

  void FinishVisit(Visit& visit) {
    const auto bodies = std::move(visit.bodies);
    try {
      std::vector<Json> replies(bodies.size());
      for (std::size_t index = 0; index < bodies.size(); ++index) {
        try {
          if (bodies[index]) replies[index] = documents_[index].Parse(*bodies[index]);
        } catch (const Error&) {
          if (index == 0) throw;
        }
      }
      Record(visit.worker, read_(visit.worker, replies, LastReading(visit.worker).get()), std::nullopt);
    } catch (const Error& error) {
      Record(visit.worker, nullptr,
             Problem{fmt::format("{}: {}", visit.worker.url, error.what()), error.cure()});
    }
  }

  Reading LastReading(const Worker& worker) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(worker.key);
    return found == entries_.end() ? nullptr : found->second.reading;
  }

  void Record(const Worker& worker, Reading reading, std::optional<Problem> problem) {
    const std::lock_guard lock(mutex_);
    const auto found = entries_.find(worker.key);
    if (found == entries_.end() || found->second.url != worker.url) return;
    Entry& entry = found->second;
    entry.asked_in_round = round_;
    entry.problem = std::move(problem);
    if (!reading) return;
    entry.reading = std::move(reading);
    entry.read_in_round = round_;
  }

  const RoundSettings settings_;
  const std::vector<std::string> paths_;
  const Read read_;
  HttpClient http_;
  std::vector<JsonDocument> documents_;

  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  Duration interval_{};
  long round_ = 0;
  std::jthread thread_;  // Last, so that it stops before the rest goes.
};

Rounds::Rounds(RoundSettings settings, std::vector<std::string> paths, Read read)
    : state_(std::make_unique<State>(std::move(settings), std::move(paths), std::move(read))) {}

Rounds::~Rounds() = default;

Rounds::Results Rounds::Update(std::vector<Worker> workers, const Deadline& deadline) {
  return state_->Update(std::move(workers), deadline);
}

std::optional<RoundSettings> ReadRoundSettings(const Section& section, std::string_view part,
                                               const SourceOptions& options, Keys own_keys) {
  own_keys.insert(own_keys.end(), {"enabled", "poll_interval", "timeout"});
  section.Allow(WithClientKeys(std::move(own_keys)));
  RoundSettings settings{part, ReadHttpSettings(section), section.Time("poll_interval"), options};
  settings.source.timeout = section.Time("timeout").value_or(options.timeout);
  return section.Flag("enabled").value_or(true) ? std::optional(std::move(settings)) : std::nullopt;
}

}  // namespace exporter
