// How a wait finds what it may run. A launch names only earlier launches, so the wait walks the target's prerequisites
// once, and watches each as watch.hpp describes. Only a group gets new ones, and the walk then goes on from there.
//
// It does not follow an edge that a timeout may cut, since the wait must then return, whatever lies behind that edge.
//
// More waits than there are threads to run would gain nothing by watching the same launches. So the walk stops at a
// node that has that many, as long as one of them is free to run it. If they all go into tasks, the next nap finds that
// out and walks on. A walk that runs out of memory is resumed in the same way.
//
// Watching a launch costs about as much as making it, and slows whoever makes it ready. So a wait for a large group
// first takes launches from the queues, as a worker does. It walks only once it meets other work there, or would sleep.

#include "execution/wait.hpp"

#include "execution/core.hpp"
#include "execution/ending.hpp"
#include "execution/help.hpp"
#include "execution/node_sample.hpp"
#include "execution/stealing.hpp"
#include "execution/wait_scratch.hpp"
#include "graph/node_pool.hpp"
#include "platform/jitter.hpp"
#include "platform/stack.hpp"

#include <weft/errors.hpp>

namespace weft::detail {
namespace {

/// For an edge of a locked node.
bool may_time_out(const Node& node, const Node& predecessor) noexcept {
  if (node.kind == Kind::device && Handles::node(node.offload->enqueue) == &predecessor) return false;
  return node.layout.has(Layout::has_timeout) ||
         (node.group != nullptr && node.group->is_timed && predecessor.group != node.group);
}

class Wait : public Goal, public Watcher {
 public:
  Wait(Lane& lane, Node& awaited) noexcept
      : Goal({}), Watcher{lane.sleeper.latch, awaited}, lane_(lane), frame_(lane.frames.top()) {
    scope.watcher = this;
  }
  Wait(const Wait&) = delete;
  Wait& operator=(const Wait&) = delete;

  ~Wait() override {
    // A prerequisite outlasts the target if its edge was cut, or moved off it by a Train.
    const bool may_outlast = target.kind == Kind::enqueue || (scratch_ && cuts_ != lane_.core.graph.cuts.load());
    if (!is_reached() || may_outlast) unlink_watches();
    set_unfinished(false);
    if (!scratch_) return;
    scratch_->clear();
    scratch_->next_unused = std::move(lane_.unused_scratch);
    lane_.unused_scratch = std::move(scratch_);
  }

  /// Waits nest on the stack, and a chain of tasks that each wait for the one before has no end in sight.
  [[nodiscard]] std::exception_ptr run() noexcept {
    if (++lane_.wait_depth < tuning::waits_before_stack_check || !stack_is_low()) [[likely]] {
      help(this);
    } else if (!call_on_new_stack(&help, this)) {
      may_help_ = tries_queues_ = false;
      help(this);
    }
    --lane_.wait_depth;
    return std::move(deadlock_);
  }

  [[nodiscard]] bool is_reached() noexcept override { return has_ended(settled_phase(target)); }

  [[nodiscard]] Work find(Lane& lane) noexcept override {
    Work work;
    if (tries_queues_) work = take_queued_member();
    if (tries_queues_) return work;
    if (may_help_ && target.phase() == Phase::ready) {
      work.launch = target.weak();
    } else {
      if (end_watch_.watcher == nullptr) begin_watching();
      if (may_help_) work = take_candidate();
      if (may_help_ && !work && lacks_memory_) work = descend();
      if (may_help_ && !work) work = find_work(lane, scope);
    }
    if (work) lane.begin_work();
    return work;
  }

  [[nodiscard]] bool has_own_work() noexcept override {
    return may_help_ && (inbox.load() != nullptr || settled_phase(target) == Phase::ready);
  }

  [[nodiscard]] bool prepare_rest() noexcept override { return !std::exchange(tries_queues_, false); }

  void note_sleep(Journal& journal) noexcept override {
    if (const NodeLock lock{target}) {
      journal.note_sleep(Journal::Deed::slept_in_wait, Journal::Subject::of(target));
    }
  }

  [[nodiscard]] Nanoseconds longest_nap() noexcept override {
    const Nanoseconds shared = tuning::unfinished_walk_nap * lane_.core.unfinished_walks.load(relaxed);
    return is_unfinished_ ? std::min(shared, tuning::longest_nap) : tuning::longest_nap;
  }

  void after_nap() noexcept override {
    if (is_unfinished_) walk();
  }

 private:
  static void help(void* wait) noexcept {
    auto& self = *static_cast<Wait*>(wait);
    self.deadlock_ = help_until(self.lane_, self);
  }

  [[nodiscard, gnu::noinline]] bool has_many_members() const noexcept {
    if (!lane_.skips_queues) return false;
    const NodeLock lock(target);
    return lock && target.inner != nullptr && target.inner->members.from(0).size() > tuning::most_members_watched;
  }

  [[nodiscard, gnu::noinline]] Work take_queued_member() noexcept {
    Core& core = lane_.core;
    tries_queues_ = !core.uses_priorities() && core.unqueued.load(relaxed) == 0;
    if (!tries_queues_) return {};
    ++lane_.turn;
    const WeakNode ready = core.scheduler->take(lane_, Priority::normal, every_epoch);
    if (ready.node == nullptr) {
      tries_queues_ = !has_chunk(lane_, {.epoch_limit = every_epoch});
      return {};
    }
    if (!claim_ready(core, ready)) return {};
    if (group_node_of(*ready.node) == &target) return {.launch = ready, .is_claimed = true};
    give_up_claim(lane_, *ready.node);
    tries_queues_ = false;
    return {};
  }

  [[gnu::noinline]] void begin_watching() noexcept {
    end_watch_.watcher = this;
    end_watch_.node = target.weak();
    end_watch_.is_deep = false;
    bool has_predecessors = target.kind == Kind::group;
    if (const NodeLock lock{target}) {
      link_watch(target, end_watch_);
      if (lock.phase() == Phase::waiting) for_each_predecessor(target, [&](WeakNode) { has_predecessors = true; });
    }
    if (has_predecessors) walk();
  }

  void walk() noexcept {
    try {
      if (!scratch_) begin_walk();
      std::vector<WeakNode>& unvisited = scratch_->unvisited;
      if (unvisited.empty() && grown_ == nullptr) unvisited.swap(scratch_->crowded);
      while (grown_ != nullptr || !unvisited.empty()) {
        grown_ != nullptr ? visit_grown_group(*scratch_) : visit_last(*scratch_);
      }
      lacks_memory_ = false;
      set_unfinished(!scratch_->crowded.empty());
    } catch (const std::bad_alloc&) {
      lacks_memory_ = true;
      set_unfinished(true);
    }
  }

  void set_unfinished(bool is_unfinished) noexcept {
    if (std::exchange(is_unfinished_, is_unfinished) != is_unfinished)
      lane_.core.unfinished_walks += is_unfinished ? 1 : -1;
  }

  /// Looks for work among the prerequisites with no memory, level by level. Of a wide level it takes a sample, which is
  /// another each time.
  [[gnu::cold, gnu::noinline]] Work descend() noexcept {
    Shuffle choices(++lane_.turn);
    NodeSample next(choices);
    next.offer(target.weak());
    // At most one level for each node there is, since a longer path has gone round a cycle of groups.
    for (Node* counted = next_node(nullptr); counted != nullptr && !next.empty(); counted = next_node(counted)) {
      for (const WeakNode weak : next.take()) {
        if (const Work work = weak.node != nullptr ? look_at(weak, next) : Work{}) return work;
      }
    }
    return {};
  }

  [[nodiscard]] Work look_at(WeakNode weak, NodeSample& prerequisites) noexcept {
    const Node& node = *weak.node;
    {
      const NodeLock lock(weak);
      if (!lock) return {};
      if (lock.phase() == Phase::ready) return {.launch = weak};
      if (node.pending.load(relaxed) != 0) {
        for_each_prerequisite(node, [&](WeakNode other) {
          if (node.kind == Kind::group || follows(node, other)) prerequisites.offer(other);
        });
        return {};
      }
    }
    // It is running, and may have tasks left that no other thread will come for.
    unwatched = weak;
    const Work work = steal_chunk(lane_, scope);
    unwatched = {};
    return work;
  }

  /// For an edge of a locked node.
  [[nodiscard]] bool follows(const Node& node, WeakNode predecessor) noexcept {
    if (!may_time_out(node, *predecessor.node)) return true;
    has_deadline = true;
    return false;
  }

  void begin_walk() {
    cuts_ = lane_.core.graph.cuts.load();
    if (!lane_.unused_scratch) lane_.unused_scratch = std::make_unique<WaitScratch>();
    lane_.unused_scratch->unvisited.assign(1, target.weak());
    scratch_ = std::exchange(lane_.unused_scratch, std::move(lane_.unused_scratch->next_unused));
  }

  /// All that can throw comes before the first change, here and in the next.
  void visit_last(WaitScratch& scratch) {
    count_step();
    const WeakNode weak = scratch.unvisited.back();
    scratch.reserve_watch();
    jitter();
    const NodeLock lock(weak);
    Node& node = *weak.node;
    const Watchers found = lock ? watchers_of(node) : Watchers::us;
    if (found == Watchers::enough) scratch.crowded.push_back(weak);
    if (found != Watchers::few) return scratch.unvisited.pop_back();

    scratch.reserve_unvisited(node.layout.edge_count());
    scratch.unvisited.pop_back();
    Watch& watch = *::new (&scratch.take_watch()) Watch{
        .watcher = this, .node = weak, .priority = node.priority, .is_of_group = node.kind == Kind::group};
    link_watch(node, watch);
    if (lock.phase() == Phase::ready || watch.is_of_group) {
      watch.is_noted.store(true, relaxed);
      note(watch);
    } else if (lock.phase() == Phase::waiting) {
      for_each_predecessor(node, [&](WeakNode predecessor) {
        if (follows(node, predecessor)) scratch.unvisited.push_back(predecessor);
      });
    }
  }

  void visit_grown_group(WaitScratch& scratch) {
    Watch& watch = *grown_;
    const NodeLock lock(watch.node);
    const Group* group = lock ? watch.node.node->inner : nullptr;
    if (group != nullptr) {
      const auto members = group->members.from(watch.next_member);
      scratch.reserve_unvisited(members.size());
      for (const Members::Member& member : members) {
        if (!member.is_event() && is_pending(member.node)) scratch.unvisited.push_back(member.node);
      }
      watch.next_member = group->members.next_place();
    }
    grown_ = watch.next_in_inbox;
    watch.is_noted.store(false, relaxed);
  }

  /// For other waits: whether this one could take a launch now.
  [[nodiscard]] bool is_free() const noexcept { return may_help_ && &lane_.frames.top() == &frame_; }

  enum class Watchers : std::uint8_t { us, few, enough };

  [[nodiscard]] Watchers watchers_of(const Node& node) const noexcept {
    std::size_t count = 0;
    bool one_is_free = false;
    for (const Watch* watch = node.watches; watch != nullptr && watch->is_deep; watch = watch->next) {
      count_step();
      if (watch->watcher == this) return Watchers::us;
      ++count;
      one_is_free = one_is_free || static_cast<const Wait*>(watch->watcher)->is_free();
    }
    const Settings& settings = lane_.core.settings;
    const std::size_t enough = std::max<std::size_t>(std::min(settings.threads, settings.cpus), 2);
    return count >= enough && one_is_free ? Watchers::enough : Watchers::few;
  }

  void note(Watch& watch) noexcept {
    if (watch.is_of_group) {
      watch.next_in_inbox = std::exchange(grown_, &watch);
      return;
    }
    scratch_->candidates.push({{.node = watch.node, .priority = watch.priority, .lot = lane_.draw_lot()}, &watch});
  }

  [[nodiscard]] Work take_candidate() noexcept {
    if (!scratch_) return {};
    if (inbox.load(relaxed) != nullptr) {
      for (Watch* next = inbox.exchange(nullptr, std::memory_order_acquire); next != nullptr;) {
        note(*std::exchange(next, next->next_in_inbox));
      }
      if (grown_ != nullptr) walk();
    }
    while (!scratch_->candidates.empty()) {
      const WaitScratch::Candidate candidate = scratch_->candidates.pop();
      // An exchange, so that either we see the node as it is now, or whoever makes it ready again tells us.
      candidate.watch->is_noted.exchange(false, std::memory_order_acq_rel);
      const State state = candidate.node.node->state.load(relaxed);
      if (state.is_locked() || !is_stale(candidate.node)) return {.launch = candidate.node};
    }
    return {};
  }

  void unlink_watches() noexcept {
    const auto unlink = [](const Watch& watch) {
      if (const NodeLock lock{watch.node}) unlink_watch(*watch.node.node, watch);
    };
    if (end_watch_.watcher != nullptr) unlink(end_watch_);
    for (std::size_t i = 0; scratch_ && i < scratch_->watch_count; ++i) unlink(scratch_->watches[i]);
  }

  Lane& lane_;
  const Frame& frame_;
  Watch end_watch_;
  std::unique_ptr<WaitScratch> scratch_;
  Watch* grown_ = nullptr;  ///< Of the groups that have members which the walk has not seen.
  std::uint64_t cuts_ = 0;  ///< Before the walk.
  std::exception_ptr deadlock_;
  bool is_unfinished_ = false;  ///< Some prerequisites are not watched.
  bool lacks_memory_ = false;
  bool may_help_ = true;
  bool tries_queues_ = target.kind == Kind::group && has_many_members();  ///< And has not begun to watch.
};

[[noreturn, gnu::cold]] void give_up(const Lane& lane, const std::exception_ptr& deadlock) {
  try {
    std::rethrow_exception(deadlock);
  } catch (const Deadlock& error) {
    lane.core.log.write(LogLevel::error, error.what());
    throw;
  }
}

}  // namespace

void wait_for(Lane& lane, Node& target) {
  if (!has_ended(target.phase())) {
    Frame& frame = lane.frames.top();
    frame.awaited = &target;
    const std::exception_ptr deadlock = Wait(lane, target).run();
    frame.awaited = nullptr;
    if (deadlock) give_up(lane, deadlock);
  }
  lane.tell(&Observer::waited, target);
  if (target.failure == nullptr) return;
  // The exception's code may be unloaded once this has returned, so no thread that is ending a launch may free it.
  for (Backoff backoff; target.failure->references.load(std::memory_order_acquire) >= Failure::being_ended;)
    backoff.pause();
  rethrow(lane, FailureRef(target.failure));
}

void rethrow(Lane& lane, const FailureRef& failure) {
  lane.core.graph.failures.report(*failure);
  if (lane.is_in_task()) note_handled(lane.group(), *failure);
#ifdef __SANITIZE_THREAD__
  // The C++ library's count keeps the exception for its handler, but ThreadSanitizer cannot see that.
  lane.last_thrown = failure;
#endif
  std::rethrow_exception(failure->error);
}

}  // namespace weft::detail
