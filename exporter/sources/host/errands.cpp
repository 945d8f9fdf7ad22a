#include "sources/host/errands.h"

#include <condition_variable>
#include <mutex>
#include <set>
#include <thread>

namespace exporter::host {

struct Errands::Shared {
  std::mutex mutex;  // Also guards each batch.
  std::condition_variable_any done;
  std::set<std::string> in_progress;  // Between batches, the calls that hang.
};

struct Errands::Batch {
  Work work = nullptr;
  std::vector<std::string> inputs;
  std::vector<Outcome> outcomes;
  std::size_t next = 0;
  int turn = 0;  // Which thread serves it; one that was left behind ends when it wakes.

  bool Done() const { return next >= inputs.size(); }
};

Errands::Errands() : shared_(std::make_shared<Shared>()) {}

void Errands::Serve(const std::shared_ptr<Shared>& shared, const std::shared_ptr<Batch>& batch, int turn) {
  std::unique_lock lock(shared->mutex);
  for (; batch->turn == turn && !batch->Done(); ++batch->next) {
    const std::string& input = batch->inputs[batch->next];
    if (!shared->in_progress.insert(input).second) continue;
    lock.unlock();
    std::optional<std::string> result = batch->work(input);
    lock.lock();
    shared->in_progress.erase(input);
    if (batch->turn != turn) return;
    batch->outcomes[batch->next] = {.finished = true, .result = std::move(result)};
  }
  shared->done.notify_all();
}

std::vector<Errands::Outcome> Errands::Run(Work work, std::vector<std::string> inputs,
                                           const Deadline& deadline) {
  constexpr Duration kPatience = std::chrono::seconds(1);
  constexpr std::size_t kMaxHungThreads = 64;
  const auto batch = std::make_shared<Batch>(Batch{.work = work, .inputs = std::move(inputs)});
  batch->outcomes.resize(batch->inputs.size());

  std::unique_lock lock(shared_->mutex);
  while (!batch->Done() && !deadline.Passed() && shared_->in_progress.size() < kMaxHungThreads) {
    std::thread(Serve, shared_, batch, batch->turn).detach();
    std::size_t reached = 0;
    do {
      reached = batch->next;
      shared_->done.wait_for(lock, deadline.stop, std::min(kPatience, deadline.Left()),
                             [&] { return batch->Done(); });
    } while (!batch->Done() && batch->next != reached && !deadline.Passed());
    ++batch->turn;
    ++batch->next;
  }
  return std::move(batch->outcomes);
}

}  // namespace exporter::host
