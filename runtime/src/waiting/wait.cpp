// How a wait finds what it may run. A launch names only earlier launches, so the target's prerequisites are fixed when
// the wait begins. The wait walks them once and links a Watch to each, under its lock: either the node is ready or
// running then, and the wait notes it itself, or whoever makes it so later finds the Watch, puts it in the wait's inbox
// and signals the parker. The target's end signals it too. All watched nodes end before the target does, so no other
// thread is left with a pointer to the wait when it returns.

#include "waiting/wait.hpp"

#include "core.hpp"
#include "graph/running.hpp"
#include "platform/jitter.hpp"
#include "waiting/sync.hpp"

namespace weft::detail {
namespace {

/// Looks past a held lock: the thread that ends the node signals before it unlocks.
bool has_settled(const Node& node) noexcept {
  for (Backoff backoff;; backoff.pause()) {
    const State state = node.state.load(std::memory_order_acquire);
    if (!state.is_locked()) return has_ended(state.phase());
  }
}

class Wait {
 public:
  Wait(Lane& lane, Node& target) : lane_(lane), target_(target), watcher_{&lane.parker, &target} {
    if (!lane.unused_wait_rooms) lane.unused_wait_rooms = std::make_unique<WaitRoom>();
    room_ = std::exchange(lane.unused_wait_rooms, std::move(lane.unused_wait_rooms->next_unused));
  }
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;

  ~Wait() {
    if (!has_settled(target_)) unlink_watches();
    room_->candidates.clear();
    room_->next_unused = std::move(lane_.unused_wait_rooms);
    lane_.unused_wait_rooms = std::move(room_);
  }

  void run() {
    watch_prerequisites();
    // Nothing else runs under `serial`, so an outermost wait must also run the launch that will set its event.
    const bool runs_anything = lane_.core.is_serial() && lane_.frame == nullptr;
    for (auto since = Clock::now(); !has_settled(target_); since = Clock::now()) {
      while (help() || (runs_anything && help_any(lane_, every_epoch))) {
        if (has_settled(target_)) return;
      }
      lane_.patience.earn(Clock::now() - since);
      const auto has_news = [&] {
        return lane_.parker.is_signalled() || (runs_anything && has_work(lane_, every_epoch));
      };
      if (lane_.patience.spin_until(has_news)) {
        if (lane_.parker.is_signalled()) lane_.parker.park();
      } else if (runs_anything) {
        const Bystanders::Enlisted enlisted(lane_.core.bystanders, lane_.parker, every_epoch);
        if (!has_news()) sleep();
      } else {
        WaitGraph::Blocked blocked(lane_.core.wait_graph, lane_, target_, &watcher_);
        jitter();
        sleep();
        blocked.throw_if_chosen();
      }
    }
  }

 private:
  void sleep() {
    if (!std::exchange(has_slept_, true)) lane_.status.note_sleep(target_);
    lane_.core.sleep(lane_);
  }

  void watch_prerequisites() {
    auto& unvisited = room_->unvisited;
    unvisited.assign({{target_.weak(), nullptr}});
    while (!unvisited.empty()) {
      const auto [weak, needed_by] = unvisited.back();
      unvisited.pop_back();
      if (watch_count_ == room_->watches.size()) room_->watches.emplace_back();
      jitter();
      const NodeLock lock(weak);
      Node& node = *weak.node;
      if (!lock || find_watch(node, &watcher_) != nullptr) continue;
      Watch& watch = *::new (&room_->watches[watch_count_++]) Watch{
          .watcher = &watcher_, .node = weak, .needed_by = needed_by, .next = node.watches, .priority = node.priority};
      node.watches = &watch;
      if (lock.phase() == Phase::waiting) {
        for_each_predecessor(node, [&](WeakNode predecessor) { unvisited.emplace_back(predecessor, &watch); });
      } else {
        room_->candidates.push({.node = weak, .priority = node.priority, .lot = lane_.draw_lot()});
      }
    }
  }

  void unlink_watches() noexcept {
    for (std::size_t i = 0; i < watch_count_; ++i) {
      const Watch& watch = room_->watches[i];
      if (const NodeLock lock{watch.node}) {
        Watch** link = &watch.node.node->watches;
        while (*link != &watch) link = &(*link)->next;
        *link = watch.next;
      }
    }
  }

  /// Runs one candidate, if there is any.
  bool help() {
    if (watcher_.inbox.load(std::memory_order_relaxed) != nullptr) {
      for (Watch* next = watcher_.inbox.exchange(nullptr, std::memory_order_acquire); next != nullptr;) {
        Watch& watch = *std::exchange(next, next->next_in_inbox);
        watch.in_inbox.store(false, std::memory_order_release);
        room_->candidates.push({.node = watch.node, .priority = watch.priority, .lot = lane_.draw_lot()});
      }
    }
    if (room_->candidates.empty()) return false;
    const Busy busy(lane_);
    // Going straight on to a successor would break `serial`'s launch order.
    help_with(lane_, room_->candidates.pop().node, {.watcher = lane_.core.is_serial() ? nullptr : &watcher_});
    return true;
  }

  Lane& lane_;
  Node& target_;
  Watcher watcher_;
  std::unique_ptr<WaitRoom> room_;
  std::size_t watch_count_ = 0;
  bool has_slept_ = false;
};

}  // namespace

void wait_for(Lane& lane, Node& target) {
  const LaneStatus::Shown awaited(lane.status.innermost().awaited, &target);
  if (const Phase phase = target.phase(); phase == Phase::ready || phase == Phase::running) {
    const Busy busy(lane);
    help_with(lane, target.weak(), {});
  }
  if (!has_ended(target.phase())) Wait(lane, target).run();
  lane.tell(&Observer::waited, target);
  if (target.failure != nullptr) rethrow(lane, FailureRef(target.failure));
}

}  // namespace weft::detail
