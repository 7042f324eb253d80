#pragma once

#include <cstddef>
#include <cstdint>

namespace weft::workloads::scheduler {

/// A task as one indirect call. Every scheduler under test runs the same machine code, and none can inline it.
class TaskBody {
 public:
  /// Calls `work(task)`, which must outlive the body.
  template <class Work>
  [[nodiscard]] static TaskBody of(Work& work) noexcept {
    return {[](void* erased, std::size_t task) { (*static_cast<Work*>(erased))(task); }, &work};
  }

  void operator()(std::size_t task) const { call_(work_, task); }

 private:
  using Call = void (*)(void* work, std::size_t task);

  TaskBody(Call call, void* work) noexcept : call_(call), work_(work) {}

  Call call_;
  void* work_;
};

/// Adds 1 to `value` on each even step, behind a barrier that keeps the optimiser from folding the loop.
[[nodiscard]] inline std::uint32_t count_even_steps(std::uint32_t value, std::uint32_t steps) noexcept {
  for (std::uint32_t step = 0; step < steps; ++step) {
    if (step % 2 == 0) ++value;
    asm volatile("" : "+r"(value));
  }
  return value;
}

/// What `count_even_steps` adds.
[[nodiscard]] constexpr std::uint32_t even_steps(std::uint32_t steps) noexcept { return (steps + 1) / 2; }

}  // namespace weft::workloads::scheduler
