// The members of Launch and Event.

#include <weft/launch.hpp>

#include "diagnosis/tools.hpp"
#include "execution/core.hpp"
#include "execution/ending.hpp"

#include <stdexcept>

namespace weft {
namespace {

/// Takes a copy: once the event has ended, a waiter may destroy the caller's handle and the TaskSystem.
void end(const Event event, std::exception_ptr error) {  // NOLINT(performance-unnecessary-value-param)
  detail::Node* node = detail::Handles::node(event);
  const std::shared_ptr<detail::Core>& core = detail::Handles::core(event);
  if (node == nullptr || !core) throw std::logic_error("this Event is empty: TaskSystem::event makes one");
  if (event.status() != Status::pending) return;
  detail::Lane& lane = core->lane_without_fail();
  detail::FailureRef failure;
  if (error) {
    const detail::NodeLock lock(*node);
    if (!lock) return;
    failure = core->graph.failures.make(std::move(error), node);
  }
  const detail::Busy busy(lane);
  detail::end_event(lane, *node, failure);
}

}  // namespace

Status Launch::status() const noexcept {
  if (node_ == nullptr) return Status::done;
  const detail::Phase phase = node_->phase();
  if (has_ended(phase)) detail::note_end_seen(*node_);
  switch (phase) {
    case detail::Phase::done:
      return Status::done;
    case detail::Phase::failed:
      return Status::failed;
    case detail::Phase::skipped:
      return Status::skipped;
    case detail::Phase::cancelled:
      return Status::cancelled;
    default:
      return Status::pending;
  }
}

void Event::set() const { end(*this, nullptr); }

void Event::fail(std::exception_ptr error) const {
  if (!error) throw std::invalid_argument("Event::fail needs an exception, and this exception_ptr is null");
  end(*this, std::move(error));
}

}  // namespace weft
