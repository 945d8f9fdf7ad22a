#include "io/json.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <bit>

#include "io/error.h"
#include "model/text.h"

namespace exporter {
namespace {

namespace dom = simdjson::dom;

// simdjson's values and iterators are all a document pointer and an index, which Json stores opaquely.
using JsonPosition = std::array<std::uintptr_t, 2>;

dom::element ElementAt(JsonPosition position) { return std::bit_cast<dom::element>(position); }

bool HasType(JsonPosition position, dom::element_type type) {
  return position[0] != 0 && ElementAt(position).type() == type;
}

template <typename Iterator>
JsonPosition Advanced(JsonPosition position) {
  auto iterator = std::bit_cast<Iterator>(position);
  return std::bit_cast<JsonPosition>(++iterator);
}

}  // namespace

bool Json::Present() const { return position_[0] != 0 && !ElementAt(position_).is_null(); }
bool Json::IsObject() const { return HasType(position_, dom::element_type::OBJECT); }
bool Json::IsArray() const { return HasType(position_, dom::element_type::ARRAY); }
bool Json::IsString() const { return HasType(position_, dom::element_type::STRING); }
bool Json::IsNumber() const { return position_[0] != 0 && ElementAt(position_).is_number(); }
bool Json::IsBool() const { return position_[0] != 0 && ElementAt(position_).is_bool(); }

void Json::Expected(std::string_view what) const {
  const std::string subject = key_.empty() ? "a value" : fmt::format("\"{}\"", key_);
  throw Error(Reason::kParse,
              Present() ? fmt::format("{} is not {}", subject, what) : subject + " is missing");
}

Json Json::operator[](std::string_view key) const {
  if (!IsObject()) {
    if (Present()) Expected("an object");
    return {{}, key};
  }
  const dom::object object = ElementAt(position_).get_object().value_unsafe();
  for (auto member = object.begin(), end = object.end(); member != end; ++member) {
    if (member.key_equals(key)) return {std::bit_cast<Position>(member.value()), key};
  }
  return {{}, key};
}

std::string_view Json::String() const {
  if (!IsString()) Expected("a string");
  return ElementAt(position_).get_string().value_unsafe();
}

double Json::Number() const {
  if (!IsNumber()) Expected("a number");
  return ElementAt(position_).get_double().value_unsafe();
}

bool Json::BoolOr(bool fallback) const {
  if (!Present()) return fallback;
  if (!IsBool()) Expected("true or false");
  return ElementAt(position_).get_bool().value_unsafe();
}

Json::Range Json::Items() const {
  Range range;
  if (!IsArray()) {
    if (Present() && !(IsObject() && Members().empty())) Expected("a list");
    return range;
  }
  const dom::array array = ElementAt(position_).get_array().value_unsafe();
  range.begin_.position_ = std::bit_cast<Position>(array.begin());
  range.begin_.key_ = key_;
  range.end_.position_ = std::bit_cast<Position>(array.end());
  return range;
}

Json::Range Json::Members() const {
  Range range;
  if (!IsObject()) {
    if (Present()) Expected("an object");
    return range;
  }
  const dom::object object = ElementAt(position_).get_object().value_unsafe();
  range.begin_.position_ = std::bit_cast<Position>(object.begin());
  range.begin_.in_object_ = true;
  range.end_.position_ = std::bit_cast<Position>(object.end());
  return range;
}

Json Json::Range::Iterator::operator*() const {
  if (!in_object_) return {std::bit_cast<Position>(*std::bit_cast<dom::array::iterator>(position_)), key_};
  const auto member = std::bit_cast<dom::object::iterator>(position_);
  return {std::bit_cast<Position>(member.value()), member.key()};
}

Json::Range::Iterator& Json::Range::Iterator::operator++() {
  position_ =
      in_object_ ? Advanced<dom::object::iterator>(position_) : Advanced<dom::array::iterator>(position_);
  return *this;
}

struct JsonDocument::Parser {
  dom::parser parser;
  std::string padded;

  simdjson::error_code Parse(std::string_view text, dom::element& root) {
    padded.assign(text).append(simdjson::SIMDJSON_PADDING, ' ');
    return parser.parse(padded.data(), text.size(), false).get(root);
  }
};

JsonDocument::JsonDocument() : parser_(std::make_unique<Parser>()) {
  if (parser_->parser.allocate(0, kMaxDepth) != simdjson::SUCCESS) throw std::bad_alloc();
}
JsonDocument::JsonDocument(JsonDocument&& other) noexcept = default;
JsonDocument& JsonDocument::operator=(JsonDocument&& other) noexcept = default;
JsonDocument::~JsonDocument() = default;

Json JsonDocument::Parse(std::string_view text) {
  root_ = {};
  dom::element root;
  simdjson::error_code error = parser_->Parse(text, root);
  if (error == simdjson::UTF8_ERROR) error = parser_->Parse(RepairUtf8(text), root);
  if (error != simdjson::SUCCESS) {
    throw Error(Reason::kParse, fmt::format("not valid JSON ({})", simdjson::error_message(error)));
  }
  root_ = Json(std::bit_cast<Json::Position>(root), {});
  return root_;
}

void AppendJsonString(std::string& out, std::string_view text) {
  out += '"';
  for (const char byte : text) {
    if (byte == '"' || byte == '\\') out += '\\';
    if (static_cast<unsigned char>(byte) < 0x20) {
      out += fmt::format("\\u{:04x}", static_cast<int>(byte));
    } else {
      out += byte;
    }
  }
  out += '"';
}

}  // namespace exporter
