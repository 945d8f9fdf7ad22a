#pragma once

// What the server says, cut down to what we use. The layouts are those of HyperQueue's
// crates/hyperqueue/src/transfer/messages.rs and the types that it names. Decoders throw Error.

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/deadline.h"
#include "model/resources.h"

namespace exporter::hyperqueue {

// 0.27 has the layout of 0.26.
enum class Layout : std::uint8_t { k25, k26 };

struct TaskId {
  std::uint32_t job = 0;
  std::uint32_t task = 0;
  bool operator==(const TaskId&) const = default;
};

// Stands for an index or label that is missing or no number.
inline constexpr std::uint32_t kNoNumber = std::numeric_limits<std::uint32_t>::max();
// Stands for a load that was not measured, and so spoils every sum that it enters.
inline constexpr double kNoLoad = std::numeric_limits<double>::quiet_NaN();

// Three times the interval that the server gives to workers that have none of their own.
inline constexpr std::chrono::seconds kUsualMaxSilence{6};

// One resource of a worker: a list of labelled units, a range of them, or a plain amount.
struct Pool {
  std::string name;
  double size = 0;
  std::vector<std::uint32_t> labels;   // Of a list. A task's index is a position in it.
  std::optional<std::uint32_t> first;  // Of a range. A task's index is the label itself.
};

struct Worker {
  struct End {
    double seconds = 0;
    std::string_view reason;
  };
  struct MultiNodeTask {
    TaskId id;
    double started_seconds = 0;
  };

  std::uint32_t id = 0;
  std::string hostname;
  std::string group;
  std::string batch_job;
  std::vector<Pool> pools;
  std::optional<double> own_interval_seconds;  // Between overviews, if it was started with one.
  double started_seconds = 0;
  std::optional<End> end;
  bool has_tasks = false;
  std::optional<MultiNodeTask> multi_node;

  // How long its last overview counts. Never less than the usual, because a GPU tool can take seconds.
  double MaxSilenceSeconds() const {
    return std::max(3 * own_interval_seconds.value_or(0), Seconds(kUsualMaxSilence));
  }
};

struct JobInfo {
  std::uint32_t id = 0;
  std::string name;
  std::uint32_t tasks = 0;
  std::uint32_t waiting = 0;
  std::uint32_t running = 0;
  std::uint32_t finished = 0;
  std::uint32_t failed = 0;
  std::uint32_t canceled = 0;
  std::uint32_t aborted = 0;
  bool open = false;

  bool Active() const { return open || waiting > 0 || running > 0; }
};

struct JobDetail {
  double submitted_seconds = 0;
  bool pinned = true;                // Every task is bound to its cores by `taskset`.
  std::optional<Resources> request;  // Of one task, if all ask for the same fixed amounts.
};

// What a task holds of one unit, or of a resource that has no units.
struct Hold {
  TaskId task;
  std::uint32_t resource = 0;  // A position in Overview::resources.
  std::uint32_t index = kNoNumber;
  double amount = 0;
  bool steady = false;  // Set by Window.
};

struct GpuLoad {
  std::string address;
  std::string_view vendor;
  double busy = kNoLoad;
  double memory = kNoLoad;
};

// A worker's report. Loads run from 0 to 1 and cover its whole machine.
struct Overview {
  std::uint32_t worker = 0;
  double seconds = 0;  // When the server got it.
  std::vector<std::string> resources;
  std::vector<Hold> holds;
  std::vector<double> cpus;
  std::vector<GpuLoad> gpus;
  std::optional<double> memory_bytes;
  std::optional<double> memory_used_bytes;
};

std::vector<Worker> DecodeWorkers(std::string_view message, Layout layout);
std::vector<JobInfo> DecodeJobs(std::string_view message, Layout layout);
// Nothing if the server has forgotten the job. Commands and environments are passed over.
std::optional<JobDetail> DecodeJobDetail(std::string_view message, Layout layout);
// Nothing for any other event than an overview.
std::optional<Overview> DecodeEvent(std::string_view message, Layout layout);

}  // namespace exporter::hyperqueue
