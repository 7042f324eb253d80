#include "execution/timers.hpp"

#include "execution/cancelling.hpp"
#include "execution/core.hpp"
#include "platform/step_count.hpp"
#include "platform/text.hpp"

#include <weft/errors.hpp>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <ranges>

namespace weft::detail {
namespace {

constexpr Timeout never = std::chrono::years(100);
constexpr std::size_t headroom = 256;
/// A message follows what a launch waits for only this far, and looks at this many edges or members at each step, so
/// that a large graph times out in linear time.
constexpr int most_steps_followed = 32;
constexpr std::size_t most_looked_at = 256;

/// What a task of a launch waits for, as far as a look at the other threads can tell.
WeakNode awaited_in(Lane& lane, const Node& launch) noexcept {
  Node* awaited = lane.find_lane([&](const Lane& other) {
    const Frame& frame = other.frames.top();
    return frame.origin->launch == &launch || frame.loop.node == &launch ? frame.awaited.get() : nullptr;
  });
  return awaited != nullptr ? awaited->weak() : WeakNode{};
}

/// One thing that a locked node waits for, if there is any.
WeakNode first_need(Lane& lane, Node& node, Phase phase) noexcept {
  if (node.kind == Kind::event && node.is_unset) return {};
  const auto newest = std::views::reverse | std::views::take(most_looked_at);
  if (node.kind == Kind::group && node.inner != nullptr) {
    for (const Members::Member& member : node.inner->members.from(0) | newest) {
      if (!member.is_event() && is_pending(member.node)) return member.node;
    }
  } else if (phase == Phase::waiting) {
    for (const Edge& edge : node.edges() | newest) {
      if (const WeakNode predecessor = predecessor_of(edge); predecessor.node != nullptr) return predecessor;
    }
  }
  return awaited_in(lane, node);
}

std::string standing_of(const Node& node, Phase phase) {
  if (node.kind == Kind::message) return "was held up in " + node.offload->whereabouts();
  if (node.is_unset) return "had not been set";
  if (node.kind == Kind::device) return "was still on the device";
  if (node.kind != Kind::group && node.pending.load(relaxed) != 0) return "was waiting itself";
  return phase == Phase::ready ? "was ready but had no thread" : "was still running";
}

/// Empty if the launch has ended.
std::string timeout_message(Lane& lane, WeakNode late, Timeout timeout) {
  std::string own;
  std::string text;
  WeakNode next = late;
  for (int step = 0; next.node != nullptr && step < most_steps_followed; ++step) {
    const NodeLock lock(next);
    if (!lock) break;
    Node& node = *next.node;
    next = first_need(lane, node, lock.phase());
    const std::string standing = next.node == nullptr ? standing_of(node, lock.phase()) : "was waiting itself";
    if (step == 0) own = describe(node);
    // The two halves of a GPU launch are one launch to the user.
    if (step == 0 || (step == 1 && node.kind == Kind::enqueue && describe(node) == own)) {
      text = "it " + standing;
    } else if (next.node == nullptr || step == 1 || step + 1 == most_steps_followed) {
      text = "it was waiting for " + describe(node) + ", which " + standing;
    }
  }
  return own.empty() ? own : own + " timed out after " + duration_text(timeout) + ": " + text;
}

void expire(Lane& lane, WeakNode late, Timeout timeout, const std::exception_ptr& nameless) noexcept {
  const Busy busy(lane);
  Launch kept;
  if (const NodeLock lock{late}) kept = Handles::share(*late.node);
  if (Handles::node(kept) == nullptr) return;
  std::exception_ptr error;
  try {
    error = std::make_exception_ptr(TimedOut(timeout_message(lane, late, timeout)));
  } catch (const std::bad_alloc&) {
    error = nameless;
  }
  FailureRef cause;
  if (const NodeLock lock{late}) cause = lane.core.graph.failures.make(error, late.node);
  if (cause) stop_launch(lane, *late.node, cause, Edges::cut);
}

}  // namespace

[[gnu::noinline]] void Timers::prepare(Timeout timeout) {
  if (std::isnan(timeout.count())) throw std::invalid_argument("this timeout is not a number");
  if (has_room_ || timeout >= never) return;
  const std::scoped_lock lock(lock_);
  if (!thread_.is_started()) {
    nameless_ = std::make_exception_ptr(TimedOut("a launch timed out"));
    thread_ = Thread(ThreadTraits::of_service(), "weft-timer", [this] { serve(); });
  }
  if (!has_room_) make_room();
}

void Timers::make_room() {
  const std::size_t dropped = std::erase_if(heap_, [](const Timer& timer) {
    count_step();
    return !is_pending(timer.node);
  });
  if (dropped != 0) std::ranges::make_heap(heap_, std::greater(), &Timer::due);
  heap_.reserve(3 * (heap_.size() + headroom));
  has_room_ = true;
}

[[gnu::noinline]] void Timers::arm(Lane& lane, Node& node, Timeout timeout) noexcept {
  if (timeout >= never) return;
  timeout = std::max(timeout, Timeout{});
  const auto due = Clock::now() + std::chrono::ceil<Clock::duration>(timeout);
  try {
    std::unique_lock lock(lock_);
    heap_.push_back({due, node.weak(), timeout});
    std::ranges::push_heap(heap_, std::greater(), &Timer::due);
    if (heap_.size() + headroom > heap_.capacity()) has_room_ = false;
    if (due >= wakes_at_) return;
    wakes_at_ = Clock::time_point::min();
    lock.unlock();
    parker_.unpark();
  } catch (const std::bad_alloc&) {
    stop_launch(lane, node, core_.graph.failures.make(std::current_exception(), nullptr), Edges::cut);
  }
}

void Timers::serve() noexcept {
  Lane& lane = core_.lane_without_fail();
  lane.is_service = true;
  std::unique_lock lock(lock_);
  while (!is_stopping_) {
    // The last is kept even if its launch has ended. Otherwise each of a row of short launches would wake this thread.
    const bool is_stale = heap_.size() > 1 && !is_pending(heap_.front().node);
    if (heap_.empty() || (!is_stale && heap_.front().due > Clock::now())) {
      const auto until = heap_.empty() ? Clock::now() + std::chrono::ceil<Clock::duration>(never) : heap_.front().due;
      wakes_at_ = until;
      lock.unlock();
      parker_.park(std::max(until - Clock::now(), Clock::duration{}));
      lock.lock();
      wakes_at_ = Clock::time_point::min();
      continue;
    }
    std::ranges::pop_heap(heap_, std::greater(), &Timer::due);
    const Timer timer = heap_.back();
    heap_.pop_back();
    lock.unlock();
    expire(lane, timer.node, timer.timeout, nameless_);
    lock.lock();
  }
}

void Timers::stop() noexcept {
  std::unique_lock lock(lock_);
  is_stopping_ = true;
  lock.unlock();
  parker_.unpark();
  thread_.join();
}

}  // namespace weft::detail
