#include <weft/launch.hpp>

#include "core.hpp"
#include "graph/ending.hpp"

#include <stdexcept>

namespace weft {
namespace {

/// Takes a copy: once the event has ended, a waiter may destroy the caller's handle and the TaskSystem.
void end(const Event event, std::exception_ptr error) {  // NOLINT(performance-unnecessary-value-param)
  detail::Node* node = detail::Handles::node(event);
  const std::shared_ptr<detail::Core>& core = detail::Handles::core(event);
  if (node == nullptr || !core) throw std::logic_error("this Event is empty: TaskSystem::event makes one");
  if (event.status() != Status::pending) return;
  detail::Lane& lane = core->lane();
  detail::FailureRef failure;
  if (error) {
    const detail::NodeLock lock(*node);
    if (!lock) return;
    failure = detail::FailureRef(std::move(error), describe(*node));
  }
  const detail::Busy busy(lane);
  detail::end_event(lane, *node, failure, detail::Phase::failed);
}

}  // namespace

void Event::set() const { end(*this, nullptr); }

void Event::fail(std::exception_ptr error) const {
  if (!error) throw std::invalid_argument("Event::fail needs an exception, and this exception_ptr is null");
  end(*this, std::move(error));
}

}  // namespace weft
