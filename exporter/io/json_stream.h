#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "io/json.h"
#include "model/snapshot.h"

namespace exporter {

// A list whose records are handed over one by one as they arrive, so that the reply is never held whole.
struct JsonList {
  // Keys from the root, joined by dots; arrays on the way add nothing. "" is a reply that is itself a list.
  // With both "frameworks" and "frameworks.tasks", each framework's tasks come first, and then the
  // framework with `tasks` empty. "*.queue" is every list of that name, at any depth.
  std::string_view path;
  // If this throws Error(kParse), the record is skipped. Without it, the list is dropped unread.
  std::function<void(const Json&)> read;
  // Called for each skipped record: see CountSkipped().
  std::function<void()> skipped;
  // Called as each record starts, so before any list inside it. `read` or `skipped` follows.
  std::function<void()> started;
};

inline std::function<void()> CountSkipped(Snapshot& snapshot, std::string_view record) {
  return [&snapshot, record] { snapshot.skipped.Add(record); };
}

// Cuts the records of the given lists out of JSON that arrives in pieces.
class JsonStream {
 public:
  // The most held at once: one record plus what lies outside the lists.
  static constexpr std::size_t kMaxHeldBytes = std::size_t{32} << 20;
  static constexpr std::size_t kMaxRecords = 2'000'000;  // Per list.

  explicit JsonStream(std::vector<JsonList> lists);

  // Throws Error(kLimit) past the limits on size and nesting, and Error(kParse) on what is not JSON.
  void Feed(std::string_view piece);
  // The rest of the reply, with the lists empty. Throws Error(kParse) if it was cut short.
  JsonDocument Finish();

 private:
  struct Level {
    std::size_t start = 0;       // Where its bracket is in `held_`.
    std::size_t path_bytes = 0;  // The length of `path_` outside it.
    const JsonList* list = nullptr;
    bool is_array = false;
  };

  std::uint64_t BracketsOutsideStrings(std::string_view block);
  void CheckStart(std::string_view piece);
  void Open(char bracket);
  void Close(char bracket);
  void DropSeparators(const Level& list_level);
  void Deliver(const JsonList& list, std::string_view record);
  void Hold(std::string_view text);
  std::string_view LastKey() const;
  const JsonList* ListAtPath() const;
  bool PathLeadsToList() const;

  std::vector<JsonList> lists_;
  std::vector<std::size_t> delivered_;  // By list.
  std::string held_;
  std::string path_;
  std::vector<Level> levels_;     // The open brackets that are on the way to a list, or are its record.
  std::size_t passed_depth_ = 0;  // Open brackets below those, which only need counting.
  bool dropping_ = false;
  bool started_ = false;
  bool in_string_ = false;
  bool escaped_ = false;
  JsonDocument record_;
};

}  // namespace exporter
