#pragma once

#include "graph/node.hpp"

#include <atomic>
#include <cstdint>

namespace weft::detail {

/// Lets a thread that has a launch to spare put it straight into the hands of one that is spinning. Through a queue,
/// every idle thread would rush for it, and they would hold up the winner and the queue's owner for microseconds.
///
/// The owner opens it while it spins, and closes it before it does anything else. What is delivered is already claimed,
/// so whoever takes it out must run it or publish it again.
class Mailbox {
 public:
  // The owner's.
  void open(std::uint64_t epoch_limit) noexcept { word_.store(epoch_limit << 1 | is_open, relaxed); }
  /// Returns what has been delivered, if anything.
  [[nodiscard]] Node* close() noexcept { return node_in(word_.exchange(0, std::memory_order_acquire)); }

  // Anyone's.
  [[nodiscard]] Node* delivered() const noexcept { return node_in(word_.load()); }
  [[nodiscard]] bool deliver(Node& node, std::uint64_t epoch) noexcept {
    std::uint64_t word = word_.load(relaxed);
    return accepts(word, epoch) && word_.compare_exchange_strong(word, reinterpret_cast<std::uintptr_t>(&node),
                                                                 std::memory_order_release, relaxed);
  }

 private:
  static constexpr std::uint64_t is_open = 1;

  [[nodiscard]] static bool accepts(std::uint64_t word, std::uint64_t epoch) noexcept {
    return (word & is_open) != 0 && word >> 1 >= epoch;
  }
  [[nodiscard]] static Node* node_in(std::uint64_t word) noexcept {
    return (word & is_open) == 0 ? reinterpret_cast<Node*>(word) : nullptr;  // NOLINT(performance-no-int-to-ptr)
  }

  alignas(line_pair) std::atomic<std::uint64_t> word_{0};
};

}  // namespace weft::detail
