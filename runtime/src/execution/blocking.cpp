#include "execution/blocking.hpp"

#include "execution/cancelling.hpp"
#include "execution/core.hpp"
#include "execution/ending.hpp"
#include "execution/launching.hpp"
#include "execution/loops.hpp"
#include "platform/jitter.hpp"

#include <weft/detail/join.hpp>

#include <mutex>

namespace weft::detail {
namespace {

[[noreturn, gnu::cold]] void rethrow_failure(Frame& root) {
  root.stop.store(false, relaxed);
  std::rethrow_exception(std::exchange(root.error, nullptr));
}

[[nodiscard]] bool is_stopped(const Origin& origin) noexcept { return origin.group->is_stopped.load(relaxed); }

[[gnu::noinline]] Node& observe(Lane& lane, std::size_t count, const LaunchOptions& options,
                                std::source_location where) {
  return add_observed_node(lane, {.kind = Kind::blocking,
                                  .count = count,
                                  .name = options.name,
                                  .priority = options.priority,
                                  .where = where,
                                  .after = options.after,
                                  .reads = options.reads,
                                  .writes = options.writes});
}

/// Leaves a trace of a loop that a report might look for.
[[gnu::noinline]] void note_end(Lane& lane, Frame& root) noexcept {
  const Phase outcome = root.stop.load(relaxed) ? Phase::failed : Phase::done;
  const char* name = root.name;
  if (name != nullptr) {
    const std::scoped_lock lock(lane.frames.name_lock);
    root.name = nullptr;
  }
  if (Node* node = root.loop.node) {
    const Launch kept = Handles::share(*node);
    if (const NodeLock lock{*node}) node->outcome = outcome;
    static_cast<void>(end_node(lane, *node, nullptr));
    lane.tell(&Observer::waited, *node);
  } else {
    lane.journal.note_end({name != nullptr ? name : "", root.where, Kind::blocking, outcome},
                          lane.core.watchdog.looks.load(relaxed));
  }
}

/// It counts in an epoch like any launch, so that a sync covers it and what its tasks launch.
[[gnu::noinline]] void run_outermost(Lane& lane, Frame& root) noexcept {
  const Inside inside(lane);
  const Busy busy(lane);
  lane.active_since = FastClock::now();
  Group& epoch = enter_group(lane);
  root.own_origin.start(nullptr, &epoch);
  root.origin = &root.own_origin;
  lane.credit.switch_to(&epoch);
  run_root(lane, root);
  lane.frames.pop(root);
  ensure_float_mode(root.loop.mode);
  note_end(lane, root);
  if (lane.credit.leave(epoch)) end_drained(lane, epoch);
}

}  // namespace

void run_blocking(Lane& lane, std::size_t count, Closure closure, const LaunchOptions& options,
                  std::source_location where) {
  if (!lane.frames.has_room(2)) throw std::bad_alloc();
  Node* node = lane.observers != nullptr ? &observe(lane, count, options, where) : nullptr;
  Frame& root = lane.frames.next();
  root.loop.assign(closure.type->run, closure.source, count, &root, node, options.priority, float_mode(),
                   lane.frames.top().loop.depth);
  root.where = where;
  const bool is_named = !options.name.empty();
  if (is_named) root.name = options.name.c_str();
  if (lane.is_in_task()) {
    root.origin = lane.frames.top().origin;
    run_root(lane, root);
    lane.frames.pop(root);
    ensure_float_mode(root.loop.mode);
    if (is_named || node != nullptr) note_end(lane, root);
    if (!root.stop.load(relaxed) && is_stopped(*root.origin.get())) throw_stop(lane);
  } else {
    run_outermost(lane, root);
  }
  if (root.stop.load(relaxed)) rethrow_failure(root);
}

Frame* try_fork(Core& core, RunRange run, void* closure, std::size_t count, std::source_location where) noexcept {
  if (last_lane.core_id != core.graph.id) return nullptr;
  Lane& lane = *last_lane.lane;
  const Frame& outer = lane.frames.top();
  Frame* root = outer.inner;
  const Origin* origin = outer.origin;
  if (root == nullptr || outer.outer == nullptr || !lane.forks_inline || lane.recorder != nullptr ||
      outer.builder != nullptr || lane.hold != Hold::none || is_stopped(*origin)) [[unlikely]] {
    return nullptr;
  }
  root->loop.assign(run, closure, count, root, nullptr, Priority::normal, float_mode(), outer.loop.depth);
  root->where = where;
  root->origin = origin;
  lane.frames.push(*root, 0);
  if (lane.frames.is_dry()) [[unlikely]] {
    lane.frames.admit_thieves_after(tuning::fork_delay, FastClock::now());
  }
  FrameStack::offer(*root, count - 1, count);
  jitter();
  if (lane.shares_runs) core.lot.announce(*origin->group.get(), count - 1);
  return root;
}

bool take_back(Frame& fork) noexcept {
  if (fork.stop.load(relaxed) || is_stopped(*fork.origin.get())) [[unlikely]] {
    static_cast<void>(fork.claim(SIZE_MAX));
    return false;
  }
  jitter();
  fork.index.store(fork.index.load(relaxed) + 1, relaxed);
  return fork.claim(1) != 0;
}

void fail_fork(Frame& fork) noexcept {
  fail_loop(*fork.lane, fork);
  static_cast<void>(fork.claim(SIZE_MAX));
}

void finish_fork(Frame& fork) {
  if (fork.end != fork.loop.count) [[unlikely]] {
    join_thieves(*fork.lane, fork);
  }
  fork.lane->frames.pop(fork);
  if (fork.stop.load(relaxed)) rethrow_failure(fork);
  if (is_stopped(*fork.origin.get())) throw_stop(*fork.lane);
}

}  // namespace weft::detail
