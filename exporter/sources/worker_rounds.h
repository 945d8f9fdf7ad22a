#pragma once

// Asks every worker of a cluster (NodeManagers, agents, host exporters), many at once, in rounds of its
// own, so that a poll of the scheduler never waits for them.

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "io/http_settings.h"
#include "io/json.h"
#include "sources/source.h"

namespace exporter {

struct RoundSettings {
  std::string_view part;  // Its name in `source_part_up`.
  HttpSettings http;
  std::optional<Duration> interval;  // Unset: the source's, stretched as the number of workers needs.
  SourceOptions source;
};

// Reads `enabled`, `poll_interval`, `timeout` and the client keys of a `workers` or `host_exporters`
// section, which may also have `own_keys`. Nothing if it is switched off.
std::optional<RoundSettings> ReadRoundSettings(const Section& section, std::string_view part,
                                               const SourceOptions& options, Keys own_keys = {});

struct Worker {
  std::string key;  // Unique, and the same from poll to poll.
  std::string url;  // With no slash at the end.
};

// The untyped half of WorkerRounds.
class Rounds {
 public:
  using Reading = std::shared_ptr<const void>;
  using Read = std::function<Reading(const Worker&, const std::vector<Json>&, const void* previous)>;
  struct Results {
    // A worker that was asked and has no reading maps to null.
    std::unordered_map<std::string, Reading> by_key;
    std::optional<Part> part;
  };

  Rounds(RoundSettings settings, std::vector<std::string> paths, Read read);
  ~Rounds();
  Results Update(std::vector<Worker> workers, const Deadline& deadline);

 private:
  class State;
  std::unique_ptr<State> state_;
};

template <typename Reading>
class WorkerRounds {
 public:
  // Runs on the rounds' thread, with a reply per path. If the first path fails the worker has failed; a
  // later one that fails is absent. `previous` is the worker's last reading, or null. Throwing Error
  // fails that worker alone.
  using Read =
      std::function<Reading(const Worker&, const std::vector<Json>& replies, const Reading* previous)>;

  class Readings {
   public:
    explicit Readings(Rounds::Results results) : results_(std::move(results)) {}
    // The newest reading, unless it is three rounds old.
    const Reading* Find(const std::string& key) const {
      const auto found = results_.by_key.find(key);
      return found == results_.by_key.end() ? nullptr : static_cast<const Reading*>(found->second.get());
    }
    // Asked, and with no reading to show for it.
    bool Silent(const std::string& key) const {
      return results_.by_key.contains(key) && Find(key) == nullptr;
    }

   private:
    Rounds::Results results_;
  };

  WorkerRounds(RoundSettings settings, std::vector<std::string> paths, Read read)
      : rounds_(std::move(settings), std::move(paths),
                [read = std::move(read)](const Worker& worker, const std::vector<Json>& replies,
                                         const void* previous) -> Rounds::Reading {
                  return std::make_shared<const Reading>(
                      read(worker, replies, static_cast<const Reading*>(previous)));
                }) {}

  // Call once a poll: names the workers for the coming rounds, adds the part's outcome to the snapshot and
  // returns what is known so far. A one-shot source runs a round here.
  Readings Update(std::vector<Worker> workers, Snapshot& snapshot, const Deadline& deadline) {
    Rounds::Results results = rounds_.Update(std::move(workers), deadline);
    if (results.part) snapshot.parts.push_back(*results.part);
    return Readings(std::move(results));
  }

 private:
  Rounds rounds_;
};

}  // namespace exporter
