#include "execution/stealing.hpp"

#include "execution/core.hpp"
#include "platform/jitter.hpp"

#include <climits>

namespace weft::detail {
namespace {

/// Whether tasks of `origin` run inside the loop of `root`. It takes a step for each theft between the two.
bool is_inside(const Origin* origin, const Frame& root) noexcept {
  const std::uint32_t first_theft = root.origin->thefts + 1;
  if (origin->thefts < first_theft) return false;
  for (std::uint32_t steps = origin->thefts - first_theft; steps != 0; --steps) {
    const Frame* outer = origin->taken_from;
    if (outer == nullptr) return false;
    origin = outer->origin;
  }
  return origin->taken_from == &root;
}

/// A task that waits for its own launch is about to be found out, and must not recurse through the other indices
/// first. A cycle too long to be seen here only takes a few more of them.
bool is_on_stack(const Lane& lane, const Node& launch) noexcept {
  const Frame* frame = &lane.frames.top();
  for (int left = 32; left != 0 && frame->outer != nullptr; --left, frame = frame->outer) {
    if (frame->use == Frame::Use::running && frame->origin->launch == &launch) return true;
  }
  return false;
}

bool is_needed(const Lane& lane, Node* launch, const Watcher& watcher) noexcept {
  if (launch == nullptr || is_on_stack(lane, *launch)) return false;
  if (launch == &watcher.target) return true;
  if (launch == watcher.unwatched.node && launch->weak().id == watcher.unwatched.id) return true;
  if (launch->watches == nullptr) return false;
  const NodeLock lock(*launch);
  return lock && is_needed_by(*launch, watcher);
}

/// The answer is only a hint unless the loop and the origin cannot change meanwhile.
bool may_take(const Lane& lane, const Scope& scope, const Loop& loop, const Origin& origin) noexcept {
  if (loop.priority > scope.least || (loop.root != nullptr && !lane.shares_runs)) return false;
  if (scope.epoch_limit == every_epoch) return true;
  if (scope.root != nullptr) return is_inside(&origin, *scope.root);
  if (scope.watcher != nullptr) return is_needed(lane, origin.launch, *scope.watcher);
  const Group* group = origin.group;
  return group != nullptr && group->epoch <= scope.epoch_limit;
}

auto wanted_by(const Lane& lane, const Scope& scope) noexcept {
  return [&lane, &scope](const Frame& frame) { return may_take(lane, scope, frame.loop, *frame.origin.get()); };
}

Work take_slice(Lane& lane, const Scope& scope, Deal& deal, Deal::Ticket use, Deal::Seat seat) noexcept {
  Frame& own = lane.frames.next();
  own.loop = deal.loop();
  own.own_origin = deal.origin();
  __builtin_prefetch(own.loop.closure);
  if (!may_take(lane, scope, own.loop, own.own_origin)) return {};
  const Range slice = deal.slice(own.loop.count, use, seat);
  lane.begin_work();
  jitter();
  return deal.claim(use, seat) ? Work{.chunk = slice} : Work{};
}

Work take_home_slice(Lane& lane, const Scope& scope, Deal& deal) noexcept {
  const Deal::Ticket use = deal.ticket();
  const std::optional<Deal::Seat> seat = use ? deal.home_slice(use, lane.home) : std::nullopt;
  if (!seat) return {};
  Work work = take_slice(lane, scope, deal, use, *seat);
  work.is_home_slice = true;
  // So that a sleeping pool wakes as a tree.
  if (work) lane.core.lot.wake_beyond(Deal::spare_threads(lane.core.settings.threads, deal.origin().team_stride));
  return work;
}

Work take_home_slice(Lane& lane, const Scope& scope, Lane& dealer) noexcept {
  for (Deal& deal : dealer.deals) {
    if (const Work work = take_home_slice(lane, scope, deal)) return work;
  }
  return {};
}

Work take_any_slice(Lane& lane, const Scope& scope, Lane& dealer, Nanoseconds now) noexcept {
  for (Deal& deal : dealer.deals) {
    const Deal::Ticket use = deal.ticket();
    if (!use || !deal.is_ripe(now) || !may_take(lane, scope, deal.loop(), deal.origin())) continue;
    const std::optional<Deal::Seat> seat = deal.any_slice(use, lane.home);
    if (const Work work = seat ? take_slice(lane, scope, deal, use, *seat) : Work{}) return work;
    if (!seat) deal.close(use);
  }
  return {};
}

Work take_half(Lane& lane, const Scope& scope, Frame& frame) noexcept {
  std::size_t left = frame.left.load(relaxed);
  if (left == 0 || left == Frame::locked) return {};
  lane.begin_work();
  jitter();
  // Acquire: pairs with FrameStack::offer and with the last thief's unlock.
  if (!frame.left.compare_exchange_strong(left, Frame::locked, std::memory_order_acquire)) return {};
  Range chunk;
  if (may_take(lane, scope, frame.loop, *frame.origin.get())) {
    Frame& own = lane.frames.next();
    own.loop = frame.loop;
    own.own_origin = frame.origin_of_chunks();
    const bool is_buried = frame.inner != nullptr && frame.inner->use != Frame::Use::none;
    const std::size_t taken = is_buried && left <= tuning::most_taken_whole ? left : std::max<std::size_t>(left / 2, 1);
    chunk = {frame.end - taken, frame.end};
    frame.end = chunk.first;
    left -= taken;
    frame.lane->frames.skip_emptied(frame, left);
  }
  jitter();
  frame.left.store(left, std::memory_order_release);
  return {.chunk = chunk};
}

/// In nanoseconds for each task, of the chunk of a dealt loop that `victim` began last.
double pace_of(const Lane& victim, const Frame& frame, Nanoseconds now) noexcept {
  const std::size_t begun = std::max(frame.index.load(relaxed) + 1, frame.batch_end.get()) - victim.chunk_first;
  const Nanoseconds taken = std::max(now - victim.chunk_began.get(), Nanoseconds(1));
  return static_cast<double>(taken.count()) / static_cast<double>(std::max<std::size_t>(begun, 1));
}

/// A frame that could be robbed, and what that promises.
struct Prospect {
  Frame* frame = nullptr;
  unsigned depth = UINT_MAX;
  double rest = 0;  ///< Of its unclaimed tasks, in nanoseconds. Those of a loop that was not dealt count as one each.

  /// In a recursion, an outer loop's tasks are usually the larger.
  [[nodiscard]] bool beats(const Prospect& other) const noexcept {
    return depth != other.depth ? depth < other.depth : rest > other.rest;
  }
};

/// A thread that has just finished its slice leaves alone those that seem nearly finished too, but not for long: the
/// rest may be slower than it seems.
Prospect prospect_of(const Lane& lane, const Scope& scope, const Lane& victim, Nanoseconds now) noexcept {
  const Origin* sole = scope.root != nullptr ? victim.frames.sole_origin() : nullptr;
  if (sole != nullptr && !is_inside(sole, *scope.root)) return {};
  Frame* frame = victim.frames.find_ripe(now, wanted_by(lane, scope));
  const std::size_t left = frame != nullptr ? frame->left.load(relaxed) : 0;
  if (left == 0 || left == Frame::locked) return {};
  const bool is_dealt = frame->loop.deal != nullptr;
  const double rest = static_cast<double>(left) * (is_dealt ? pace_of(victim, *frame, now) : 1);
  const bool is_patient = is_dealt && FastClock::is_recent(lane.slice_ended, now, tuning::steal_patience);
  if (is_patient && rest < static_cast<double>(tuning::worth_stealing.count())) return {};
  return {frame, frame->loop.depth, rest};
}

/// The frame that seems to hold the most work, of as many as are worth comparing.
Frame* frame_to_rob(Lane& lane, const Scope& scope, Nanoseconds now) noexcept {
  VictimChoice::Look look = lane.victims.plan(now);
  Prospect best;
  look.first->find_lane([&](const Lane& victim) {
    const Prospect prospect = prospect_of(lane, scope, victim, now);
    if (prospect.beats(best)) best = prospect;
    return prospect.frame != nullptr && --look.to_compare == 0;
  });
  if (best.frame == nullptr) return nullptr;
  Lane* victim = best.frame->lane;
  lane.victims.note(look, victim, victim->next.load(), best.frame->loop.deal != nullptr, now);
  return best.frame;
}

}  // namespace

Work take_next_slice(Lane& lane, const Scope& scope) noexcept {
  return lane.last_deal != nullptr ? take_home_slice(lane, scope, *lane.last_deal) : Work{};
}

bool has_next_slice(const Lane& lane) noexcept {
  const Deal* deal = lane.last_deal;
  return deal != nullptr && deal->home_slice(deal->ticket(), lane.home).has_value();
}

Work steal_chunk(Lane& lane, const Scope& scope) noexcept {
  if (lane.core.scheduler->traits.keeps_order) return {};
  if (const Work work = take_next_slice(lane, scope)) return work;
  // Before the look for a home slice, so that a loop which is dealt after that look is too young to be robbed.
  const Nanoseconds now = FastClock::now();
  if (const Work work = lane.find_lane([&](Lane& dealer) { return take_home_slice(lane, scope, dealer); })) return work;
  if (!FastClock::has_come(lane.steals_after, now)) return {};
  if (const Work work = lane.find_lane([&](Lane& dealer) { return take_any_slice(lane, scope, dealer, now); })) {
    return work;
  }
  // Thieves tend to choose the same frame, so one that loses it tries the next best before less urgent work.
  while (Frame* frame = frame_to_rob(lane, scope, now)) {
    if (const Work work = take_half(lane, scope, *frame)) return work;
  }
  return {};
}

bool has_chunk(Lane& lane, const Scope& scope) noexcept {
  if (lane.core.scheduler->traits.keeps_order) return false;
  return lane.find_lane([&](const Lane& other) {
    const auto has_slice = [&](const Deal& deal) {
      return deal.any_slice(deal.ticket()) && may_take(lane, scope, deal.loop(), deal.origin());
    };
    return std::ranges::any_of(other.deals, has_slice) || other.frames.find(wanted_by(lane, scope)) != nullptr;
  });
}

}  // namespace weft::detail
