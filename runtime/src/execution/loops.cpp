#include "execution/loops.hpp"

#include "execution/batch_size.hpp"
#include "execution/core.hpp"
#include "execution/finding.hpp"
#include "execution/help.hpp"
#include "execution/running.hpp"
#include "graph/edges.hpp"
#include "platform/jitter.hpp"

namespace weft::detail {
namespace {

[[gnu::noinline]] void run_shuffled(Shuffle& shuffle, const Loop& loop, Range batch, const IndexWatch& watch) {
  shuffle.for_each_index(batch.first, batch.last, [&](std::size_t index) {
    loop.run.get()(loop.closure, index, index + 1, &watch);
    return !watch.stop.load(relaxed);
  });
}

/// A task that throws fails the loop.
[[gnu::always_inline]] inline void run_batch(Lane& lane, Frame& frame, Range batch, const IndexWatch& watch,
                                             bool is_watched) noexcept {
  try {
    if (lane.shuffle != nullptr) [[unlikely]] {
      frame.batch_end = 0;
      return run_shuffled(*lane.shuffle, frame.loop, batch, watch);
    }
    frame.loop.run.get()(frame.loop.closure, batch.first, batch.last, is_watched ? &watch : nullptr);
  } catch (...) {
    fail_loop(lane, frame);
  }
}

/// Runs all tasks of the frame that was just pushed, one by one. One that throws leaves the loop without any flag.
[[gnu::always_inline]] inline void run_alone(Lane& lane, Frame& frame, const std::atomic<bool>& stop) noexcept {
  if (lane.observers != nullptr) [[unlikely]] {
    lane.tell(&Observer::tasks_begin, *frame.loop.node.get());
  }
  run_batch(lane, frame, {0, frame.loop.count}, {stop, frame.index}, true);
  if (lane.observers != nullptr) [[unlikely]] {
    lane.tell(&Observer::tasks_end, *frame.loop.node.get());
  }
}

/// One thread's work on the chunk in its top frame.
class ChunkRun {
 public:
  /// Offers all but the first batch to thieves, who must wait for `delay` if they have nothing older here.
  [[gnu::always_inline]] ChunkRun(Lane& lane, Frame& frame, Range chunk, Nanoseconds delay) noexcept
      : lane_(lane),
        frame_(frame),
        size_(frame.loop.count, lane.core.settings.threads, frame.loop.fewest_batches, frame.loop.is_known_short),
        batch_{chunk.first, chunk.first + std::min(size_.first(chunk.first), chunk.size())} {
    const std::size_t rest = chunk.last - batch_.last;
    if (rest == 0) return;
    if (lane.frames.is_dry()) {
      delay == Nanoseconds{} ? lane.frames.admit_thieves() : lane.frames.admit_thieves_after(delay, FastClock::now());
    }
    FrameStack::offer(frame, rest, chunk.last);
    jitter();
    if (frame.loop.root == nullptr || lane.shares_runs) {
      // One thief will do to find out that it is long after all.
      lane.core.lot.announce(*frame.origin->group.get(), frame.loop.is_known_short ? 1 : rest);
    }
    size_.start();
  }

  /// Runs batches until none is left, or with `is_preemptible` until other work is more urgent. Returns how many
  /// indices that has dealt with, which includes those that a stop has dropped.
  [[gnu::always_inline]] std::size_t run(bool is_preemptible) noexcept {
    const IndexWatch watch{frame_.stop_flag(), frame_.index};
    const std::atomic<bool>& outer_stop = frame_.outer_stop_flag();
    const std::size_t first = batch_.first;
    if (lane_.observers != nullptr) lane_.tell(&Observer::tasks_begin, *frame_.loop.node.get());
    for (;;) {
      if (watch.stop.load(relaxed) || outer_stop.load(relaxed)) [[unlikely]] {
        batch_.last += frame_.claim(SIZE_MAX);
        break;
      }
      const bool is_watched = !size_.runs_unwatched() || batch_.size() == 1;
      frame_.index.store(batch_.first, relaxed);
      frame_.batch_end = is_watched ? 0 : batch_.last;
      run_batch(lane_, frame_, batch_, watch, is_watched);
      if (frame_.left.load(std::memory_order_acquire) == 0) break;  // Spares a look at the clock.
      const std::size_t size = size_.after(batch_.size(), batch_.last);
      if ((is_preemptible && is_outranked(lane_, frame_.loop.priority)) || !claim(size)) break;
    }
    if (lane_.observers != nullptr) lane_.tell(&Observer::tasks_end, *frame_.loop.node.get());
    return batch_.last - first;
  }

  /// After a `run` that was preempted. False if thieves have taken the rest.
  [[nodiscard]] bool resume() noexcept {
    size_.start();
    return claim(1);
  }

 private:
  [[nodiscard, gnu::always_inline]] bool claim(std::size_t most) noexcept {
    const std::size_t taken = frame_.claim(most);
    batch_ = {batch_.last, batch_.last + taken};
    return taken != 0;
  }

  Lane& lane_;
  Frame& frame_;
  BatchSize size_;
  Range batch_;
};

void count_loop(Core& core, Priority priority, int change) noexcept {
  if (priority == Priority::normal) return;
  core.note_priority();
  core.loops_of_priority[static_cast<std::size_t>(priority)] += change;
}

/// Hands in `count` tasks of a chunk. True if they were the last of a launch. Otherwise the loop may be gone already.
bool report(Lane& lane, const Loop& loop, std::size_t count) noexcept {
  jitter();
  Frame* root = loop.root;
  if (root == nullptr) {
    if (std::atomic_ref(loop.node->unfinished).fetch_sub(count, std::memory_order_acq_rel) != count) return false;
    count_loop(lane.core, loop.priority, -1);
    return true;
  }
  if (loop.deal != nullptr) {
    loop.deal->add_finished(lane.home, count, FastClock::now());
  } else {
    root->finished_by_thieves.fetch_add(count);
  }
  root->lane->sleeper.latch.notify();
  return false;
}

/// The rest of the chunk stays in its frame, where others can steal it, and the thread holds none of the loop's tasks.
void run_urgent_work(Lane& lane, Frame& frame, Scope scope) noexcept {
  frame.use = Frame::Use::suspended;
  scope.least = frame.loop.priority == Priority::low ? Priority::normal : Priority::high;
  while (lane.frames.has_room(1)) {
    const Work work = find_work(lane, scope);
    if (!work) break;
    lane.credit.settle();
    run_work(lane, work, scope);
  }
  frame.use = Frame::Use::running;
}

enum class Role : std::uint8_t { opener, at_home, thief };

/// No thread sees all of a dealt launch. The opener's part stands for the whole, unless another is long.
[[gnu::noinline]] void note_part_of_launch(Lane& lane, const Loop& loop, Role role, Deal::Ticket use,
                                           Nanoseconds began) noexcept {
  const Nanoseconds part = FastClock::now() - began;
  if (role != Role::opener && part < tuning::worth_folding) return;
  LoopHistory& history = lane.core.loop_history;
  const LoopHistory::Key key = LoopHistory::key_of(loop, loop.node->where);
  if (role != Role::opener) return history.note_long_part(key);
  const Nanoseconds whole = part * static_cast<int>(use.rounds());
  history.note(key, {part, whole - part, whole, use});
}

/// Pushes the lane's next frame, which has its loop and its own origin, and runs `chunk` in it. True if that finished a
/// launch.
bool run_in_next_frame(Lane& lane, Range chunk, Role role, const Scope& scope) noexcept {
  const bool is_stolen = role == Role::thief;
  Frame& frame = lane.frames.next();
  if (is_stolen) frame.loop.is_known_short = false;
  frame.origin = &frame.own_origin;
  if (!lane.is_in_task()) lane.credit.switch_to(frame.own_origin.group);
  lane.frames.push(frame, chunk.first);
  const Origin* outer_origin = lane.frames.enter_origin();
  ensure_float_mode(frame.loop.mode);
  Deal* deal = frame.loop.deal;
  const Deal::Ticket use = deal != nullptr ? deal->ticket() : Deal::Ticket{};
  const Nanoseconds grace = use.rounds() != 1 ? tuning::folded_grace : tuning::slice_grace;
  const Nanoseconds began = deal != nullptr ? FastClock::now() : Nanoseconds{};
  if (deal != nullptr) {
    lane.chunk_began = began;
    lane.chunk_first = chunk.first;
  }
  ChunkRun run(lane, frame, chunk, is_stolen ? Nanoseconds{} : grace);
  if (Node* launch = frame.loop.node; role == Role::opener && launch != nullptr && launch->watches != nullptr) {
    NodeLock lock(*launch);
    wake_watchers(lock, *launch, false);
  }
  const std::size_t done = run.run(scope.is_preemptible);
  if (deal != nullptr && frame.loop.root == nullptr) note_part_of_launch(lane, frame.loop, role, use, began);
  bool is_last = report(lane, frame.loop, done);
  while (frame.left.load(std::memory_order_acquire) != 0) {
    run_urgent_work(lane, frame, scope);
    if (run.resume()) is_last = report(lane, frame.loop, run.run(true));
  }
  lane.frames.pop(frame);
  lane.frames.leave_origin(outer_origin);
  if (deal != nullptr && !is_stolen) {
    lane.slice_ended = FastClock::now();
    lane.steals_after = lane.slice_ended + grace;
    lane.last_deal = deal;
    if (frame.loop.is_known_short) lane.lingers_until = lane.slice_ended + tuning::linger;
  }
  return is_last;
}

/// How a loop has begun.
struct Beginning {
  Range slice{};           ///< The caller's, for its next frame, if the loop was dealt.
  bool is_typical = true;  ///< Otherwise its time says nothing of the next one's.
};

/// Opens a Deal for a loop if its history calls for one, and there is one and a team to be had.
Beginning try_deal(Lane& lane, const Loop& loop, const Origin& origin, LoopHistory::Key key) noexcept {
  Core& core = lane.core;
  const Start start = core.loop_history.start_of(key);
  if (start == Start::alone) return {};
  const auto deal = std::ranges::find_if(lane.deals, &Deal::is_free);
  const std::size_t home = lane.home;
  const std::size_t team = deal != lane.deals.end() ? std::min(deal->team_size(origin, home), loop.count.get()) : 0;
  if (team < 2) return {.is_typical = false};
  const std::size_t spare = Deal::spare_threads(core.settings.threads, team * origin.team_stride);
  // A short loop would be over before a sleeper came, but it is probably one of many. A host's threads are often awake.
  if (!core.settings.executor && core.lot.wake_beyond(spare) && start == Start::dealt) return {.is_typical = false};
  Frame& own = lane.frames.next();
  own.loop = loop;
  own.loop.deal = &*deal;
  const Range slice = deal->open(own.loop, origin, home, start, FastClock::now());
  own.own_origin = deal->origin();
  jitter();
  core.lot.fill_vacancies(spare);
  core.lot.announce(*origin.group.get(), loop.count - 1);
  return {slice};
}

[[gnu::always_inline]] inline Frame& fill_launch_frame(Lane& lane, Node& node) noexcept {
  Frame& frame = lane.frames.next();
  frame.loop.assign(node.closure_type->run, node.closure(), node.count, nullptr, &node, node.priority, node.mode);
  frame.own_origin.start(&node, node.group);
  return frame;
}

[[gnu::noinline]] bool share_launch(Lane& lane, Node& node, const Scope& scope) noexcept {
  Core& core = lane.core;
  lane.task_cost.note(Nanoseconds::max());
  count_loop(core, node.priority, 1);
  Frame& frame = fill_launch_frame(lane, node);
  const LoopHistory::Key key = LoopHistory::key_of(frame.loop, node.where);
  // While other launches are queued, no thread is about to come for a slice, and they balance the load.
  const bool is_crowded = core.scheduler->is_crowded(lane);
  if (is_crowded) frame.loop.fewest_batches = tuning::batches_if_long;
  if (core.loop_history.short_runs(key) == tuning::runs_before_trusting) {
    frame.loop.fewest_batches = tuning::batches_if_short;
  }
  const auto [slice, is_typical] =
      is_crowded ? Beginning{.is_typical = false} : try_deal(lane, frame.loop, frame.own_origin, key);
  if (slice.size() != 0) return run_in_next_frame(lane, slice, Role::opener, scope);
  const Nanoseconds start = FastClock::now();
  const bool is_last = run_in_next_frame(lane, {0, node.count}, Role::opener, scope);
  if (is_typical) core.loop_history.note(key, {.whole = FastClock::now() - start});
  return is_last;
}

class Joining : public Goal {
 public:
  explicit Joining(Frame& root) noexcept : Goal({.root = &root}), root_(root) {}

  [[nodiscard]] bool is_reached() noexcept override {
    const Loop& loop = root_.loop;
    return loop.deal != nullptr ? loop.deal->is_finished() : root_.finished_by_thieves.load() == loop.count - root_.end;
  }

  void note_sleep(Journal& journal) noexcept override {
    journal.note_sleep(Journal::Deed::slept_in_wait, {root_.name != nullptr ? root_.name.get() : "", root_.where});
  }

 private:
  Frame& root_;
};

/// For a loop that is outermost or large, and so may be worth dealing.
[[gnu::noinline]] void run_wide_root(Lane& lane, Frame& root) noexcept {
  const LoopHistory::Key key = LoopHistory::key_of(root.loop, root.where);
  const unsigned short_runs = lane.core.loop_history.short_runs(key);
  if (short_runs == 0) root.loop.fewest_batches = tuning::batches_if_long;
  root.loop.is_known_short = short_runs == tuning::runs_before_trusting;
  const bool is_long = lane.core.loop_history.start_of(key) > Start::dealt;
  const auto [slice, is_typical] = try_deal(lane, root.loop, root.origin_of_chunks(), key);
  Nanoseconds start{};
  LoopTimes times;
  if (slice.size() != 0) {
    Deal& deal = *lane.frames.next().loop.deal.get();
    root.loop.deal = &deal;
    root.use = Frame::Use::joining;
    times.use = deal.ticket();
    start = FastClock::now();
    static_cast<void>(run_in_next_frame(lane, slice, Role::opener, {}));
    const Nanoseconds first_end = lane.slice_ended;
    join_thieves(lane, root);
    times.first_slice = first_end - start;
    times.later_slices = lane.slice_ended - first_end;
    if (is_long && deal.leaves_homes_out()) lane.core.stragglers.replace(lane, deal.times(start), deal.homes(), key);
    times.whole = FastClock::now() - start;
    deal.adjust_shares(start);
    deal.end_tally(start + times.whole);
  } else {
    // A loop that is known to be long, but had no team, need not wait for thieves.
    ChunkRun run(lane, root, {0, root.loop.count}, is_long ? tuning::fork_delay : tuning::slice_grace);
    start = FastClock::now();  // After the offer, which may have woken a thread.
    if (run.run(false) != root.loop.count) join_thieves(lane, root);
    times.whole = FastClock::now() - start;
  }
  if (is_typical) lane.core.loop_history.note(key, times);
}

}  // namespace

[[gnu::noinline]] void fail_loop(Lane& lane, Frame& frame) noexcept {
  if (Frame* root = frame.loop.root) {
    if (!root->stop.exchange(true, relaxed)) root->error = std::current_exception();
    return;
  }
  Node& node = *frame.loop.node.get();
  fail_node(node, *lane.core.graph.failures.make(std::current_exception(), &node));
}

Frame& push_launch_frame(Lane& lane, Node& node) noexcept {
  Frame& frame = fill_launch_frame(lane, node);
  frame.origin = &frame.own_origin;
  if (!lane.is_in_task()) [[likely]] {
    lane.credit.switch_to(node.group);
    lane.frames.dismiss_thieves();
  }
  lane.frames.push(frame, 0);
  ensure_float_mode(frame.loop.mode);
  return frame;
}

[[gnu::flatten]] bool run_launch(Lane& lane, Node& node, const Scope& scope) noexcept {
  if (node.stop.load(relaxed)) return true;  // It is here for its closure's destructor, like one with no tasks.
  if (node.count != 1) [[unlikely]] {
    if (node.count == 0) return true;
    if (!lane.core.scheduler->traits.keeps_order) return share_launch(lane, node, scope);
  }
  Frame& frame = push_launch_frame(lane, node);
  const Nanoseconds start = lane.task_cost.times_next() ? FastClock::now() : Nanoseconds{};
  run_alone(lane, frame, node.stop);
  if (start != Nanoseconds{}) [[unlikely]] {
    lane.task_cost.note(FastClock::now() - start);
  }
  lane.frames.pop(frame);
  return true;
}

[[gnu::noinline]] Node* run_chunk(Lane& lane, const Work& work, const Scope& scope) noexcept {
  Node* node = lane.frames.next().loop.node;
  return run_in_next_frame(lane, work.chunk, work.is_home_slice ? Role::at_home : Role::thief, scope) ? node : nullptr;
}

void run_root(Lane& lane, Frame& root) noexcept {
  Core& core = lane.core;
  const std::size_t count = root.loop.count;
  const bool is_outermost = !lane.frames.top().has_tasks();
  lane.frames.push(root, 0);
  if (count == 1 || core.scheduler->traits.keeps_order) return run_alone(lane, root, root.outer_stop_flag());
  count_loop(core, root.loop.priority, 1);
  if ((is_outermost || count >= tuning::fewest_nested_dealt) && lane.shares_runs && lane.frames.is_dry()) {
    run_wide_root(lane, root);
  } else if (ChunkRun(lane, root, {0, count}, tuning::fork_delay).run(false) != count) {
    join_thieves(lane, root);
  }
  count_loop(core, root.loop.priority, -1);
}

[[gnu::noinline]] void join_thieves(Lane& lane, Frame& root) noexcept {
  root.use = Frame::Use::joining;
  Joining joining(root);
  static_cast<void>(help_until(lane, joining));
  root.finished_by_thieves.store(0, relaxed);
}

}  // namespace weft::detail
