#pragma once

// Look-back on the CPU: each task of one launch learns the sum of the blocks before its own.
//
// A task draws its block, so every earlier block belongs to a task that is already running. A task publishes its own
// sum before it waits, and cannot fail in between, so each wait ends however many tasks run at once, in whatever
// order. A block's status only rises, and the value that a status announces is written once, before it.
//
// A recorded launch runs again with the same chain, each time whole and after the last. So tickets count on, every
// `blocks` of them are a round, and a status of an earlier round is missing.

#include <atomic>
#include <cstddef>
#include <thread>
#include <vector>

namespace weft::workloads::scan {

template <class Sum>
class BlockChain {
 public:
  explicit BlockChain(std::size_t blocks) : states_(blocks) {}

  struct Ticket {
    std::size_t block;
    std::size_t round;
  };

  /// The next block. Its drawer must go on to `sum_before`.
  [[nodiscard]] Ticket draw() noexcept {
    const std::size_t drawn = next_.fetch_add(1, std::memory_order_relaxed);
    return {drawn % states_.size(), drawn / states_.size()};
  }

  /// Publishes `own`, the block's sum, and returns the sum of all earlier blocks. They are always added first to last,
  /// so a floating-point result does not depend on timing.
  [[nodiscard]] Sum sum_before(Ticket ticket, Sum own) noexcept {
    const std::size_t has_own = 2 * ticket.round + 1;
    const std::size_t has_running = has_own + 1;
    State& state = states_[ticket.block];
    state.own = own;
    state.status.store(has_own, std::memory_order_release);  // Pairs with the acquire in await().

    std::size_t first = ticket.block;
    while (first > 0 && await(states_[first - 1], has_own) != has_running) --first;
    Sum before = first == 0 ? Sum{} : states_[first - 1].running;
    for (; first < ticket.block; ++first) before += states_[first].own;

    state.running = before + own;
    state.status.store(has_running, std::memory_order_release);  // Pairs with the acquire in await().
    return before;
  }

 private:
  struct alignas(64) State {
    std::atomic<std::size_t> status{0};
    Sum own{};
    Sum running{};  ///< Its own sum and all before.
  };

  /// Yields between short spins: with more threads than cores, the awaited task may need this core.
  static std::size_t await(const State& state, std::size_t least) noexcept {
    for (unsigned looks = 1;; ++looks) {
      if (const std::size_t status = state.status.load(std::memory_order_acquire); status >= least) return status;
      if (looks % looks_per_yield == 0) std::this_thread::yield();
    }
  }

  static constexpr unsigned looks_per_yield = 16384;

  std::vector<State> states_;
  alignas(64) std::atomic<std::size_t> next_{0};
};

}  // namespace weft::workloads::scan
