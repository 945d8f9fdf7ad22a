#pragma once

#include <memory>

namespace exporter {

// A value that takes no room until it is edited, and reads as empty until then.
template <typename Value>
class Sparse {
 public:
  Sparse() = default;
  Sparse(const Sparse& other) : value_(other.value_ ? std::make_unique<Value>(*other.value_) : nullptr) {}
  Sparse(Sparse&& other) noexcept = default;
  Sparse& operator=(Sparse other) noexcept {
    value_.swap(other.value_);
    return *this;
  }

  explicit operator bool() const { return value_ != nullptr; }
  const Value& operator*() const { return value_ ? *value_ : kEmpty; }
  const Value* operator->() const { return &**this; }
  Value& Edit() {
    if (!value_) value_ = std::make_unique<Value>();
    return *value_;
  }

 private:
  static inline const Value kEmpty{};
  std::unique_ptr<Value> value_;
};

}  // namespace exporter
