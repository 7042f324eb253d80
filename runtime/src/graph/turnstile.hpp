#pragma once

// Launches that start a few at a time, the most urgent and then the oldest first. A GPU's callbacks go through one. Its
// few hardware queues run in order, so work that is enqueued ahead of its time holds up what could run. Callbacks that
// run side by side reach it in any order. So while it keeps order, none starts beside one that is less deep.
//
// A launch whose count reaches zero takes a turn or joins the line, still in Phase::waiting. A holder gives its turn up
// as it ends. That is only an order of preference: a holder may block, or find no thread. So whoever starts a line
// calls a keeper, which lets launches past holders that do not move on.

#include "graph/node.hpp"

#include <functional>
#include <mutex>
#include <vector>

namespace weft::detail {

class Turnstile {
 public:
  struct alignas(2) Pace {
    std::uint8_t turns;
    bool keeps_order;

    bool operator==(const Pace&) const = default;
  };

  /// No later pace may have more turns.
  Turnstile(std::uint8_t turns, std::function<void()> call_keeper)
      : call_keeper_(std::move(call_keeper)), pace_({turns, true}) {
    holders_.reserve(turns);
  }

  /// False if the node has joined the line.
  [[nodiscard]] bool admit(Node& node) noexcept;
  /// Takes back the turn of `node`, if it had one, and then does what `call_next` does.
  [[nodiscard]] Node* leave(const Node& node) noexcept;
  /// Gives the first in line a turn if it may have one, for the caller to start. Whoever gets a launch must ask again.
  [[nodiscard]] Node* call_next() noexcept;
  /// For the turns that are given from now on.
  void set_pace(Pace pace) noexcept {
    if (pace_.load(relaxed) != pace) pace_.store(pace, relaxed);
  }

  // For the keeper.
  [[nodiscard]] bool has_line() const noexcept { return has_line_.load(); }
  /// Takes back the turns that were held at the last look already. False if none was admitted or has left since.
  [[nodiscard]] bool look() noexcept;
  /// Takes the first in line, if any, for the caller to start with no turn.
  [[nodiscard]] Node* overtake() noexcept;
  /// Takes the launches that were stopped out of the line, for `start(node)` to start with no turn.
  template <class Start>
  void withdraw_stopped(Start start) noexcept {
    for (put_stopped_first(); Node* node = withdraw_first_if_stopped();) start(*node);
  }

 private:
  struct Ticket {
    bool is_live;
    Priority priority;
    std::uint64_t id;
    std::uint32_t depth;
    Node* node;
    bool was_seen = false;  ///< Holding a turn, by the keeper.

    auto operator<=>(const Ticket&) const = default;
  };

  void put_stopped_first() noexcept;
  [[nodiscard]] Node* withdraw_first_if_stopped() noexcept;
  // Under the lock.
  [[nodiscard]] bool try_turn(const Ticket& ticket) noexcept;
  [[nodiscard]] Node* call_first() noexcept;
  [[nodiscard]] Node* take_first() noexcept;

  const std::function<void()> call_keeper_;
  alignas(line_pair) SpinLock lock_;
  std::vector<Ticket> holders_;  ///< It has room for all.
  bool has_moved_ = false;
  std::vector<Ticket> line_;                              ///< A heap.
  alignas(line_pair) std::atomic<bool> has_line_{false};  ///< Written under the lock.
  std::atomic<Pace> pace_;
};

}  // namespace weft::detail
