#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace exporter {

// A view of one value in a JsonDocument. Missing and null both read as absent; a value of the wrong type
// throws Error(kParse), naming the key. simdjson stays out of this header because it is slow to compile.
class Json {
 public:
  class Range;

  Json() = default;

  bool Present() const;
  bool IsObject() const;
  bool IsArray() const;
  bool IsString() const;
  bool IsNumber() const;
  bool IsBool() const;

  // A member of an absent value is absent. `key` must outlive the result.
  Json operator[](std::string_view key) const;
  // The name under which this value was found.
  std::string_view key() const { return key_; }

  std::string_view String() const;
  std::string_view StringOr(std::string_view fallback = {}) const { return Present() ? String() : fallback; }
  double Number() const;
  std::optional<double> OptionalNumber() const { return Present() ? std::optional(Number()) : std::nullopt; }
  bool BoolOr(bool fallback) const;

  // The elements of an array; none if absent or `{}`, which some servers write for an empty list.
  Range Items() const;
  // The values of an object, each with its key(); none if absent.
  Range Members() const;

 private:
  friend class JsonDocument;
  using Position = std::array<std::uintptr_t, 2>;
  Json(Position position, std::string_view key) : position_(position), key_(key) {}
  [[noreturn]] void Expected(std::string_view what) const;

  Position position_{};
  std::string_view key_;
};

class Json::Range {
 public:
  class Iterator {
   public:
    Json operator*() const;
    Iterator& operator++();
    bool operator==(const Iterator& other) const { return position_ == other.position_; }

   private:
    friend class Json;
    Position position_{};
    std::string_view key_;
    bool in_object_ = false;
  };
  Iterator begin() const { return begin_; }
  Iterator end() const { return end_; }
  bool empty() const { return begin_ == end_; }

 private:
  friend class Json;
  Iterator begin_;
  Iterator end_;
};

// Owns parsed JSON. Parsing again reuses its memory and ends the life of earlier views.
class JsonDocument {
 public:
  static constexpr std::size_t kMaxDepth = 256;

  JsonDocument();
  explicit JsonDocument(std::string_view text) : JsonDocument() { Parse(text); }
  JsonDocument(JsonDocument&& other) noexcept;
  JsonDocument& operator=(JsonDocument&& other) noexcept;
  ~JsonDocument();

  // Throws Error(kParse). Invalid UTF-8 is repaired.
  Json Parse(std::string_view text);
  Json root() const { return root_; }
  Json operator[](std::string_view key) const { return root_[key]; }

 private:
  struct Parser;
  std::unique_ptr<Parser> parser_;
  Json root_;
};

// Appends valid UTF-8 text as a JSON string, quotes included.
void AppendJsonString(std::string& out, std::string_view text);

}  // namespace exporter
