#pragma once

#include <atomic>
#include <type_traits>

namespace weft::detail {

/// A field that one thread writes while others may peek at it. It reads and copies like a plain one, and costs as much.
/// A reader may see a stale value, or two fields of different moments, and must confirm what it relies on.
template <class T>
class Racy {
 public:
  constexpr Racy(T value = T()) noexcept : value_(value) {}
  Racy(const Racy& other) noexcept : value_(other.get()) {}
  Racy& operator=(const Racy& other) noexcept {  // NOLINT(bugprone-unhandled-self-assignment)
    *this = other.get();
    return *this;
  }
  // A pointer also publishes the construction of what it points to.
  Racy& operator=(T value) noexcept {
    value_.store(value, std::is_pointer_v<T> ? std::memory_order_release : std::memory_order_relaxed);
    return *this;
  }

  [[nodiscard]] T get() const noexcept {
    return value_.load(std::is_pointer_v<T> ? std::memory_order_acquire : std::memory_order_relaxed);
  }
  operator T() const noexcept { return get(); }
  T operator->() const noexcept { return get(); }

 private:
  std::atomic<T> value_;
};

}  // namespace weft::detail
