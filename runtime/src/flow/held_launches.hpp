#pragma once

#include "graph/node.hpp"
#include "platform/tuning.hpp"

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <utility>
#include <vector>

namespace weft::detail {

/// One thread's references to the launches that are not known to be done, by ticket. A ticket is a plain number, so it
/// is copied and dropped for nothing, and one whose launch has been let go says so without a look at the node.
///
/// Tickets count up, and go round a ring. A new launch takes the next slot whose own launch is done.
class HeldLaunches {
 public:
  /// Zero stands for no launch.
  using Ticket = std::uint64_t;

  /// With `keeps_done`, only `keep_only` lets go.
  HeldLaunches(std::pmr::memory_resource& memory, bool keeps_done)
      : slots_(tuning::fewest_held_slots, &memory), keeps_done_(keeps_done) {}
  HeldLaunches(const HeldLaunches&) = delete;
  HeldLaunches& operator=(const HeldLaunches&) = delete;
  ~HeldLaunches() { release_slots(); }

  [[nodiscard]] Ticket add(Launch launch) {
    while (holds(slot_of(++last_))) pass_over();
    prefetch(last_ + tuning::node_prefetch_distance);
    slot_of(last_) = {last_, Handles::node(launch)};
    Handles::point(launch, nullptr);
    if (expects_clutter_) ++clutter_;
    return last_;
  }

  /// Lets go of the launch if it is done. One that has failed is held on to.
  [[nodiscard]] bool holds(Ticket ticket) noexcept {
    Slot& slot = slot_of(ticket);
    return slot.ticket == ticket && holds(slot);
  }

  /// Null once it has been let go, which only the calls that are not const do.
  [[nodiscard]] Node* find(Ticket ticket) const noexcept {
    const Slot& slot = slots_[ticket & mask_];
    return slot.ticket == ticket ? slot.node : nullptr;
  }

  /// From now on, launches are better let go as soon as their tickets have been dropped. A launch that is held past
  /// its end does this too, since all after it may be.
  void expect_clutter() noexcept { expects_clutter_ = true; }
  /// Whether enough have come since to pay for a `keep_only` that visits about `tickets`, or as many as the last.
  [[nodiscard]] bool is_cluttered(std::size_t tickets) const noexcept {
    return clutter_ > std::max(tickets, last_visited_) + mask_ / (2 * tuning::crowded_share);
  }
  /// Lets go of all but the tickets that `for_each_ticket(visit)` visits.
  [[gnu::noinline]] void keep_only(const auto& for_each_ticket) {
    Slots kept(slots_.size(), slots_.get_allocator());
    last_visited_ = 0;
    for_each_ticket([&](Ticket ticket) {
      ++last_visited_;
      if (find(ticket) != nullptr) kept[ticket & mask_] = std::exchange(slot_of(ticket), {});
    });
    release_slots();
    slots_ = std::move(kept);
    passed_ = clutter_ = 0;
  }

 private:
  struct Slot {
    Ticket ticket = 0;
    Node* node = nullptr;
  };
  using Slots = std::pmr::vector<Slot>;

  [[nodiscard]] Slot& slot_of(Ticket ticket) noexcept { return slots_[ticket & mask_]; }

  void prefetch(Ticket ticket) noexcept {
    // Fetching an address that is not mapped walks the page tables every time.
    if (const Node* node = slot_of(ticket).node) prefetch_for_write(node);
  }

  [[nodiscard]] bool holds(Slot& slot) noexcept {
    if (slot.node == nullptr) return false;
    if (slot.node->phase() != Phase::done || keeps_done_) return true;
    release(*std::exchange(slot, {}).node);
    return false;
  }

  [[gnu::noinline]] void pass_over() {
    prefetch(last_ + tuning::node_prefetch_distance);
    if (keeps_done_ || slot_of(last_).node->phase() > Phase::done) expect_clutter();
    if (last_ - lap_start_ > mask_) {
      lap_start_ = last_;
      passed_ = 0;
    }
    if (++passed_ > mask_ / tuning::crowded_share) grow();
  }

  void grow() {
    const Slots earlier = std::exchange(slots_, Slots(2 * slots_.size(), slots_.get_allocator()));
    mask_ = slots_.size() - 1;
    passed_ = 0;
    for (const Slot& slot : earlier) {
      if (slot.node != nullptr) slot_of(slot.ticket) = slot;
    }
  }

  /// Oldest first, since the newest may still end meanwhile.
  void release_slots() noexcept {
    for (Ticket ticket = last_ > mask_ ? last_ - mask_ : 1; ticket <= last_; ++ticket) {
      prefetch(ticket + tuning::node_prefetch_distance);
      if (Node* node = std::exchange(slot_of(ticket), {}).node) release(*node);
    }
  }

  Slots slots_;  ///< Its size is a power of two.
  std::size_t mask_ = slots_.size() - 1;
  Ticket last_ = 0;
  Ticket lap_start_ = 0;
  std::size_t passed_ = 0;   ///< Slots that were found taken since then.
  std::size_t clutter_ = 0;  ///< Launches that may be, since the last `keep_only`.
  std::size_t last_visited_ = 0;
  bool expects_clutter_ = false;
  const bool keeps_done_;
};

}  // namespace weft::detail
