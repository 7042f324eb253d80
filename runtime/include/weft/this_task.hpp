#pragma once

// Calls for the code inside a task.

#include <concepts>
#include <functional>
#include <utility>

namespace weft {

namespace detail {
struct Lane;

/// Lends the calling thread's place to a spare thread for a scope.
class LentPlace {
 public:
  LentPlace() noexcept;
  LentPlace(const LentPlace&) = delete;
  LentPlace& operator=(const LentPlace&) = delete;
  ~LentPlace();

 private:
  Lane* lane_ = nullptr;
};
}  // namespace detail

namespace this_task {

/// Whether the task's launch or a group around it was cancelled or timed out, or another of the launch's tasks threw.
/// The task should then return soon. False outside a task. It costs a few loads.
[[nodiscard]] bool stop_requested() noexcept;

/// Calls `call`, which may block on I/O or a lock, and returns its result. Meanwhile a spare thread runs ready work in
/// this one's place. Outside a task it only calls.
template <std::invocable Call>
decltype(auto) blocking(Call&& call) {
  const detail::LentPlace lent;
  return std::invoke(std::forward<Call>(call));
}

}  // namespace this_task
}  // namespace weft
