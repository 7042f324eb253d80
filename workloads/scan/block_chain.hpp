#pragma once

// Look-back on the CPU: each task of one launch learns the sum of the blocks before its own.
//
// A task draws its block, so every earlier block belongs to a task that is already running. A task publishes its own
// sum before it waits, and cannot fail in between, so each wait ends however many tasks run at once, in whatever
// order. A block's status only rises, and the value that a status announces is written once, before it.

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <thread>
#include <vector>

namespace weft::workloads::scan {

template <class Sum>
class BlockChain {
 public:
  explicit BlockChain(std::size_t blocks) : states_(blocks) {}

  /// The next block. Its drawer must go on to `sum_before`.
  [[nodiscard]] std::size_t draw() noexcept { return next_.fetch_add(1, std::memory_order_relaxed); }

  /// Publishes `own`, the block's sum, and returns the sum of all earlier blocks. They are always added first to last,
  /// so a floating-point result does not depend on timing.
  [[nodiscard]] Sum sum_before(std::size_t block, Sum own) noexcept {
    State& state = states_[block];
    state.own = own;
    state.status.store(Status::own, std::memory_order_release);  // Pairs with the acquire in await().

    std::size_t first = block;
    while (first > 0 && await(states_[first - 1]) != Status::running) --first;
    Sum before = first == 0 ? Sum{} : states_[first - 1].running;
    for (; first < block; ++first) before += states_[first].own;

    state.running = before + own;
    state.status.store(Status::running, std::memory_order_release);  // Pairs with the acquire in await().
    return before;
  }

 private:
  enum class Status : std::uint8_t { missing, own, running };

  struct alignas(64) State {
    std::atomic<Status> status{Status::missing};
    Sum own{};
    Sum running{};  ///< Its own sum and all before.
  };

  /// Yields between short spins: with more threads than cores, the awaited task may need this core.
  static Status await(const State& state) noexcept {
    for (unsigned looks = 1;; ++looks) {
      if (const Status status = state.status.load(std::memory_order_acquire); status != Status::missing) return status;
      if (looks % looks_per_yield == 0) std::this_thread::yield();
    }
  }

  static constexpr unsigned looks_per_yield = 16384;

  std::vector<State> states_;
  alignas(64) std::atomic<std::size_t> next_{0};
};

}  // namespace weft::workloads::scan
