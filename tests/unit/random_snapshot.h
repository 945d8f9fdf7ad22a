#pragma once

#include <array>
#include <random>
#include <string>

#include "model/snapshot.h"

namespace exporter {

// What a careless source might make of a hostile cluster: few names, so that they repeat, and figures that
// do not add up.
class RandomSnapshot {
 public:
  explicit RandomSnapshot(unsigned seed) : random_(seed) {}

  Snapshot Make() {
    return {.version = Name(),
            .nodes = Some([this] { return MakeNode(); }),
            .jobs = Some([this] { return MakeJob(); }),
            .queues = Some([this] {
              return Queue{.path = Name(), .partition = Name(), .parent = Name(), .limit = Held()};
            }),
            .parts = Some([this] {
              return Part{Below(2) == 0 ? "jobs" : "queues", std::nullopt};
            })};
  }

 private:
  unsigned Below(unsigned limit) { return random_() % limit; }

  template <typename MakeOne>
  std::vector<std::invoke_result_t<MakeOne>> Some(MakeOne make) {
    std::vector<std::invoke_result_t<MakeOne>> items(Below(7));
    for (auto& item : items) item = make();
    return items;
  }

  std::string Name() {
    const std::string long_name(300, 'x');
    const std::array<std::string, 9> names = {"",       "a",   "a",       "a\xff",        "a\uFFFDFF",
                                              "\"\\\n", "b,a", long_name, long_name + "é"};
    return names[Below(names.size())];
  }

  Resources Held() {
    Resources resources;
    for (const Resource resource : kResources) {
      if (Below(5) > 0) resources.Set(resource, Below(100) / 7.0);
    }
    resources.Add(Name(), Unit::kInteger, Below(5));
    return resources;
  }

  Usage Use() {
    return {.used = static_cast<const Amounts&>(Held()), .at_most = static_cast<const Amounts&>(Held())};
  }

  template <typename Device>
  Device MakeDevice() {
    return {.number = static_cast<int>(Below(3)), .utilization = 0.5, .holders = Some([this] {
                                                                        return Holder{Name(), Name()};
                                                                      })};
  }

  Node MakeNode() {
    Node node{.name = Name(),
              .worker = Name(),
              .reason = Name(),
              .capacity = Held(),
              .allocated = Held(),
              .usage = Use()};
    node.labels = Some([this] { return Name(); });
    node.attributes = Some([this] { return Name(); });
    node.tags.Add(Name());
    node.tags.Add(Name());
    node.reserved = node.offers = Some([this] { return NamedResources{Name(), Held()}; });
    node.machine.used = Use().used;
    node.machine.capacity = Use().used;
    node.cores = Some([this] { return MakeDevice<Core>(); });
    node.gpus = Some([this] { return MakeDevice<Gpu>(); });
    node.allocations = Some([this] {
      Allocation allocation{.id = Name(), .job_id = Name(), .allocated = Held()};
      allocation.details.Edit().usage = Use();
      return allocation;
    });
    return node;
  }

  Job MakeJob() {
    return {.id = Name(),
            .user = Name(),
            .queue = Name(),
            .state = Name(),
            .allocated = Held(),
            .tasks = Some([this] { return Task{.id = Name(), .name = Name(), .allocated = Held()}; })};
  }

  std::mt19937 random_;
};

}  // namespace exporter
