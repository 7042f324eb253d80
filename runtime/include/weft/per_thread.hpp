#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace weft {

namespace detail {
/// A small number that no other living thread has. A later thread may get it again.
[[nodiscard]] std::size_t thread_slot();
}  // namespace detail

/// A value of its own for each thread that asks, on its own cache line, to be combined afterwards.
///
/// A thread that starts after another has exited may take over its value, so there are never more values than threads
/// alive at once. Only `local` may be called while tasks use the object.
template <class T>
class PerThread {
 public:
  /// Each value starts as `T()`.
  PerThread() : make_([] { return T(); }) {}
  /// Each value starts as `make()`, called on the thread that first asks for it.
  explicit PerThread(std::function<T()> make) : make_(std::move(make)) {}
  PerThread(const PerThread&) = delete;
  PerThread& operator=(const PerThread&) = delete;
  ~PerThread() { clear(); }

  /// The calling thread's value. Takes no lock, and the reference stays valid until `clear`.
  [[nodiscard]] T& local() {
    std::size_t position = detail::thread_slot();
    std::size_t size = first_segment;
    std::atomic<Slot*>* next = segments_.data();
    for (; position >= size; size *= 2, ++next) position -= size;
    std::atomic<Slot*>& segment = *next;
    Slot* entries = segment.load(std::memory_order_acquire);
    if (entries == nullptr) {
      auto fresh = std::make_unique<Slot[]>(size);
      if (segment.compare_exchange_strong(entries, fresh.get(), std::memory_order_acq_rel)) entries = fresh.release();
    }
    std::optional<Value>& value = entries[position].value;
    if (!value) value.emplace(make_);
    return value->held;
  }

  /// Calls `visit(T&)` on each value.
  template <class Visit>
  void for_each(Visit visit) {
    for (std::size_t segment = 0; segment < segments_.size(); ++segment) {
      Slot* entries = segments_[segment].load(std::memory_order_acquire);
      for (std::size_t i = 0; entries != nullptr && i < first_segment << segment; ++i) {
        if (entries[i].value) visit(entries[i].value->held);
      }
    }
  }

  /// Folds the values into `result` with `result = merge(result, value)`, in no particular order.
  template <class Result, class Merge>
  [[nodiscard]] Result combine(Result result, Merge merge) {
    for_each([&](const T& value) { result = merge(std::move(result), value); });
    return result;
  }

  /// Destroys the values.
  void clear() noexcept {
    for (std::atomic<Slot*>& segment : segments_) delete[] segment.exchange(nullptr);
  }

 private:
  static constexpr std::size_t first_segment = 16;

  /// Builds T in place, so that it need not be movable.
  struct Value {
    explicit Value(const std::function<T()>& make) : held(make()) {}
    T held;
  };
  struct alignas(128) alignas(T) Slot {
    std::optional<Value> value;
  };

  std::function<T()> make_;
  std::array<std::atomic<Slot*>, 19> segments_{};  ///< Each twice the last; enough for Linux's 2^22 threads.
};

}  // namespace weft
