#include "sources/hyperqueue/messages.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "io/error.h"
#include "io/json.h"
#include "model/text.h"
#include "sources/hyperqueue/reader.h"
#include "sources/hyperqueue/resource_names.h"

namespace exporter::hyperqueue {
namespace {

enum class Reply : std::uint8_t { kJobs = 0, kJobDetail = 1, kWorkers = 5, kError = 13, kEvent = 16 };

constexpr std::size_t kDurationBytes = 12;
constexpr std::size_t kTextBytes = 8;  // At the least.
constexpr double kFractionsPerUnit = 10'000;
// Resources are looked up by name in short lists; this keeps them short.
constexpr std::size_t kMaxResources = 256;

Reader OpenReply(std::string_view message, Reply expected, std::string_view what) {
  Reader reader(message, what);
  const std::uint32_t reply = reader.U32();
  if (reply == static_cast<std::uint32_t>(Reply::kError)) {
    std::string reason(reader.Text());
    CleanText(reason);
    throw Error(Reason::kStatus, fmt::format("HyperQueue refused to send its {}: {}", what, reason),
                "Check that `protocol`, if set, is the server's version.");
  }
  if (reply != static_cast<std::uint32_t>(expected)) reader.Fail("it is another kind of message");
  return reader;
}

double ReadAmount(Reader& reader) { return static_cast<double>(reader.U64()) / kFractionsPerUnit; }

TaskId ReadTaskId(Reader& reader) { return {.job = reader.U32(), .task = reader.U32()}; }

void CheckResourceCount(const Reader& reader, std::size_t count) {
  if (count > kMaxResources) reader.Fail(fmt::format("it names more than {} resources", kMaxResources));
}

std::size_t CountResources(Reader& reader) {
  const std::size_t count = reader.Count(kTextBytes);
  CheckResourceCount(reader, count);
  return count;
}

// Workers

void ReadLabels(Reader& reader, Pool& pool) {
  for (std::size_t left = reader.Count(kTextBytes); left > 0; --left) {
    const std::string_view label = reader.Text();
    const char* end = label.data() + label.size();
    std::uint32_t number = kNoNumber;
    pool.labels.push_back(std::from_chars(label.data(), end, number).ptr == end ? number : kNoNumber);
  }
  pool.size = static_cast<double>(pool.labels.size());
}

Pool ReadPool(Reader& reader) {
  enum Kind : std::uint8_t { kList, kGroups, kRange, kSum, kKinds };
  Pool pool{.name = std::string(reader.Text())};
  const std::uint32_t kind = reader.Variant(kKinds);
  if (kind == kSum) {
    pool.size = ReadAmount(reader);
  } else if (kind == kRange) {
    pool.first = reader.U32();
    pool.size = std::max(0.0, reader.U32() + 1.0 - *pool.first);
  } else {
    for (std::size_t left = kind == kList ? 1 : reader.Count(); left > 0; --left) ReadLabels(reader, pool);
  }
  return pool;
}

std::string BatchJobOf(std::string_view job_manager) {
  try {
    return std::string(JsonDocument(job_manager)["allocation_id"].StringOr());
  } catch (const Error&) {
    return {};  // Free text to the server, which ignores it likewise.
  }
}

void ReadConfiguration(Reader& reader, Layout layout, Worker& worker) {
  for (std::size_t left = CountResources(reader); left > 0; --left) worker.pools.push_back(ReadPool(reader));
  reader.SkipList(6);  // Couplings.
  reader.Text();       // Address.
  worker.hostname = reader.Text();
  worker.group = reader.Text();
  reader.Text();                // Work folder.
  reader.Skip(kDurationBytes);  // Heartbeat.
  if (reader.Flag()) worker.own_interval_seconds = reader.DurationSeconds();
  reader.SkipList(4);                   // GPU vendors.
  reader.SkipOptional(kDurationBytes);  // Idle timeout.
  reader.SkipOptional(kDurationBytes);  // Time limit.
  // The policy on losing the server, with two download limits and a delay, or an interval and a minimum load.
  reader.Skip(4 + kDurationBytes + (layout == Layout::k25 ? 8 : 4));
  for (std::size_t left = reader.Count(2 * kTextBytes); left > 0; --left) {
    const std::string_view key = reader.Text();
    const std::string_view value = reader.Text();
    if (key == "JobManager") worker.batch_job = BatchJobOf(value);
  }
}

Worker::End ReadEnd(Reader& reader) {
  constexpr std::array<std::string_view, 5> kReasons = {"stopped", "connection lost", "heartbeat lost",
                                                        "idle timeout", "time limit reached"};
  return {.seconds = reader.DateSeconds(), .reason = kReasons[reader.Variant(kReasons.size())]};
}

void ReadActivity(Reader& reader, Worker& worker) {
  const bool has_state = reader.Flag();
  const bool multi_node = has_state && reader.Variant(2) == 1;
  if (has_state && !multi_node) {
    reader.U32();  // Assigned tasks, which hold nothing until they run.
    worker.has_tasks = reader.U32() > 0;
  }
  if (has_state) reader.Flag();  // Reserved, or the main node.
  if (reader.Flag()) {
    const Worker::MultiNodeTask last{.id = ReadTaskId(reader), .started_seconds = reader.DateSeconds()};
    if (multi_node) worker.multi_node = last;
  }
}

Worker ReadWorker(Reader& reader, Layout layout) {
  Worker worker{.id = reader.U32()};
  ReadConfiguration(reader, layout, worker);
  worker.started_seconds = reader.DateSeconds();
  if (reader.Flag()) worker.end = ReadEnd(reader);
  ReadActivity(reader, worker);
  return worker;
}

// Jobs

JobInfo ReadJob(Reader& reader, Layout layout) {
  JobInfo job{.id = reader.U32(), .name = std::string(reader.Text()), .tasks = reader.U32()};
  job.waiting = job.tasks;
  const auto read_count = [&] {
    const std::uint32_t count = reader.U32();
    if (count > job.waiting) reader.Fail("a job's tasks do not add up");
    job.waiting -= count;
    return count;
  };
  job.running = read_count();
  job.finished = read_count();
  job.failed = read_count();
  job.canceled = read_count();
  if (layout == Layout::k26) job.aborted = read_count();
  job.open = reader.Flag();
  if (layout == Layout::k26 && reader.Flag()) reader.Text();  // Why it was canceled.
  reader.SkipList(4);                                         // Running tasks.
  return job;
}

// Gathers what all the tasks of a job have in common.
class SubmitReader {
 public:
  SubmitReader(Reader& reader, Layout layout, JobDetail& detail)
      : reader_(reader), layout_(layout), detail_(detail) {}

  void Read() {
    reader_.Text();  // Date.
    reader_.Variant(2) == 0 ? ReadArray() : ReadGraph();
    reader_.Text();                      // Folder.
    if (reader_.Flag()) reader_.Text();  // Output stream.
  }

 private:
  using Asked = std::vector<std::pair<std::string_view, double>>;

  void ReadArray() {
    reader_.SkipList(12);                                              // Ids.
    if (reader_.Flag()) reader_.SkipTexts(reader_.Count(kTextBytes));  // Entries.
    ReadVariants();
    ReadTask();
  }

  void ReadGraph() {
    for (std::size_t left = reader_.Count(); left > 0; --left) ReadVariants();
    for (std::size_t left = reader_.Count(); left > 0; --left) {
      reader_.Skip(8);  // Id, and which request it makes.
      ReadTask();
      reader_.SkipList(4);  // Dependencies.
      if (layout_ == Layout::k25) {
        reader_.SkipList(8);  // Data dependencies.
        reader_.Skip(4);      // Data flags.
      }
    }
  }

  void ReadVariants() {
    for (std::size_t left = reader_.Count(); left > 0; --left) {
      const std::optional<Asked> asked = ReadRequest();
      if (!asked || (first_ && asked != first_)) {
        detail_.request.reset();
      } else if (!seen_request_) {
        first_ = asked;
        detail_.request.emplace();
        for (const auto& [name, amount] : *asked) AddAmount(*detail_.request, name, amount);
      }
      seen_request_ = true;
    }
  }

  // Nothing if the amounts depend on the worker: whole nodes, or all of a resource.
  std::optional<Asked> ReadRequest() {
    constexpr std::uint32_t kAll = 5;
    bool fixed = reader_.U32() == 0;
    Asked asked;
    for (std::size_t left = CountResources(reader_); left > 0; --left) {
      const std::string_view name = reader_.Text();
      if (reader_.Variant(kAll + 1) == kAll) {
        fixed = false;
      } else {
        asked.emplace_back(name, ReadAmount(reader_));
      }
    }
    reader_.Skip(kDurationBytes + (layout_ == Layout::k26 ? 4 : 0));  // Minimum time, and weight.
    std::sort(asked.begin(), asked.end());
    return fixed ? std::optional(std::move(asked)) : std::nullopt;
  }

  void ReadTask() {
    constexpr std::uint32_t kTaskset = 1;              // The other mode, `omp`, only sets variables.
    reader_.Variant(1);                                // A program.
    reader_.SkipTexts(reader_.Count(kTextBytes));      // Arguments.
    reader_.SkipTexts(2 * reader_.Count(kTextBytes));  // Environment.
    SkipOutput();
    SkipOutput();
    reader_.SkipTexts(2);  // Input and folder.
    if (reader_.Variant(3) != kTaskset) detail_.pinned = false;
    reader_.Flag();                                // Has a folder of its own.
    reader_.SkipOptional(kDurationBytes);          // Time limit.
    reader_.Skip(4);                               // Priority.
    if (reader_.Variant(3) == 1) reader_.Skip(2);  // Crash limit.
  }

  void SkipOutput() {
    if (reader_.Variant(3) != 1) return;
    reader_.Text();   // File.
    reader_.Skip(4);  // Whether to keep it.
  }

  Reader& reader_;
  Layout layout_;
  JobDetail& detail_;
  bool seen_request_ = false;
  std::optional<Asked> first_;
};

JobDetail ReadDetail(Reader& reader, Layout layout) {
  JobDetail detail;
  ReadJob(reader, layout);
  reader.Text();           // Name.
  reader.SkipOptional(4);  // Failures allowed.
  SubmitReader submits(reader, layout, detail);
  for (std::size_t left = reader.Count(); left > 0; --left) submits.Read();
  if (reader.U64() != 0) reader.Fail("it lists tasks that were not asked for");
  reader.SkipList(4);  // Tasks not found.
  detail.submitted_seconds = reader.DateSeconds();
  reader.Text();  // When it ended.
  return detail;
}

// Overviews

std::uint32_t ReadResourceName(Reader& reader, std::vector<std::string>& names) {
  const std::string_view name = reader.Text();
  const auto position = static_cast<std::size_t>(std::find(names.begin(), names.end(), name) - names.begin());
  if (position == names.size()) names.emplace_back(name);
  CheckResourceCount(reader, names.size());
  return static_cast<std::uint32_t>(position);
}

void ReadHolds(Reader& reader, Overview& overview) {
  const TaskId task = ReadTaskId(reader);
  for (std::size_t left = reader.Count(); left > 0; --left) {
    const std::uint32_t resource = ReadResourceName(reader, overview.resources);
    const std::size_t units = reader.Count(8);
    for (std::size_t unit = 0; unit < units; ++unit) {
      const std::uint32_t index = reader.U32();
      const std::uint32_t fractions = reader.U32();  // 0 means the whole unit.
      overview.holds.push_back({task, resource, index, fractions == 0 ? 1 : fractions / kFractionsPerUnit});
    }
    const double amount = ReadAmount(reader);
    if (units == 0) overview.holds.push_back({task, resource, kNoNumber, amount});
  }
}

double ReadLoad(Reader& reader) {
  const double percent = reader.F32();
  return percent >= 0 ? std::min(1.0, percent / 100) : kNoLoad;
}

void ReadHardware(Reader& reader, Overview& overview) {
  overview.cpus.resize(reader.Count(4));
  for (double& load : overview.cpus) load = ReadLoad(reader);
  const auto total = static_cast<double>(reader.U64());
  const auto available = static_cast<double>(reader.U64());
  overview.memory_bytes = total;
  if (available <= total) overview.memory_used_bytes = total - available;
  reader.Skip(6 * 8);  // Network counters.
  for (const std::string_view vendor : {"nvidia", "amd"}) {
    for (std::size_t left = reader.Flag() ? reader.Count() : 0; left > 0; --left) {
      overview.gpus.push_back({std::string(reader.Text()), vendor, ReadLoad(reader), ReadLoad(reader)});
    }
  }
  reader.U64();  // The worker's clock.
}

}  // namespace

std::vector<Worker> DecodeWorkers(std::string_view message, Layout layout) {
  Reader reader = OpenReply(message, Reply::kWorkers, "list of workers");
  std::vector<Worker> workers;
  for (std::size_t left = reader.Count(); left > 0; --left) {
    reader.U32();  // The id again.
    if (reader.Flag()) workers.push_back(ReadWorker(reader, layout));
  }
  reader.End();
  return workers;
}

std::vector<JobInfo> DecodeJobs(std::string_view message, Layout layout) {
  Reader reader = OpenReply(message, Reply::kJobs, "list of jobs");
  std::vector<JobInfo> jobs;
  for (std::size_t left = reader.Count(); left > 0; --left) jobs.push_back(ReadJob(reader, layout));
  reader.End();
  return jobs;
}

std::optional<JobDetail> DecodeJobDetail(std::string_view message, Layout layout) {
  Reader reader = OpenReply(message, Reply::kJobDetail, "job description");
  if (reader.U64() != 1) reader.Fail("it is not about one job");
  reader.U32();  // Its id.
  auto detail = reader.Flag() ? std::optional(ReadDetail(reader, layout)) : std::nullopt;
  reader.Text();  // The server's id.
  reader.End();
  return detail;
}

std::optional<Overview> DecodeEvent(std::string_view message, Layout layout) {
  constexpr std::uint32_t kOverview = 2;
  Reader reader = OpenReply(message, Reply::kEvent, "events");
  Overview overview{.seconds = static_cast<double>(reader.U64()) / 1000};
  if (reader.U32() != kOverview) return std::nullopt;
  overview.worker = reader.U32();
  for (std::size_t left = reader.Count(); left > 0; --left) ReadHolds(reader, overview);
  if (reader.Flag()) ReadHardware(reader, overview);
  // 0.25 goes on with statistics of data transfers.
  if (layout != Layout::k25) reader.End();
  return overview;
}

}  // namespace exporter::hyperqueue
