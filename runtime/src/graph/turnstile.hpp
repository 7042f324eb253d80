#pragma once

// Launches that start a few at a time, the most urgent and then the oldest first. A GPU's callbacks go through one. Its
// few hardware queues run in order, so work that is enqueued ahead of its time holds up what could run.
//
// A launch whose count reaches zero takes a turn or joins the line, still in Phase::waiting. A holder passes its turn
// on as it ends. That is only an order of preference: a holder may block, or find no thread. So whoever starts a line
// wakes a keeper, which lets launches past holders that do not move on.

#include "graph/node.hpp"

#include <mutex>
#include <vector>

namespace weft::detail {

class Turnstile {
 public:
  Turnstile(std::size_t turns, Parker& keeper) : keeper_(keeper), holders_(turns) {}

  /// False if the node has joined the line.
  [[nodiscard]] bool admit(Node& node) noexcept;
  /// Returns the launch that gets the turn of `node`, if it had one, for the caller to start.
  [[nodiscard]] Node* leave(const Node& node) noexcept;

  // For the keeper.
  [[nodiscard]] bool has_line() const noexcept { return has_line_.load(); }
  /// Whether a launch has taken or passed on a turn since the last call.
  [[nodiscard]] bool has_moved() noexcept;
  /// Gives a holder's turn to the next in line, if any, for the caller to start.
  [[nodiscard]] Node* overtake() noexcept;
  /// Takes the launches that were stopped out of the line, for `start(node)` to start with no turn.
  template <class Start>
  void withdraw_stopped(Start start) noexcept {
    for (put_stopped_first(); Node* node = withdraw_first_if_stopped();) start(*node);
  }

 private:
  struct Waiting {
    bool is_live;
    Priority priority;
    std::uint64_t id;
    Node* node;

    auto operator<=>(const Waiting&) const = default;
  };

  void put_stopped_first() noexcept;
  [[nodiscard]] Node* withdraw_first_if_stopped() noexcept;
  [[nodiscard]] Node* take_first() noexcept;

  Parker& keeper_;
  alignas(line_pair) SpinLock lock_;
  std::vector<const Node*> holders_;  ///< Null for a turn that is free.
  std::size_t overtaken_ = 0;
  bool has_moved_ = false;
  std::vector<Waiting> line_;                             ///< A heap.
  alignas(line_pair) std::atomic<bool> has_line_{false};  ///< Written under the lock.
};

}  // namespace weft::detail
