// The members of Launch, Event and Future.

#include <weft/future.hpp>
#include <weft/launch.hpp>

#include "diagnosis/tools.hpp"
#include "execution/core.hpp"
#include "execution/ending.hpp"

#include <array>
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

std::exception_ptr Launch::error() const noexcept {
  const Status now = status();
  return now == Status::pending || now == Status::done ? nullptr : node_->failure->error;
}

std::string_view to_string(Status status) noexcept {
  constexpr std::array<std::string_view, 5> names{"pending", "done", "failed", "skipped", "cancelled"};
  const auto index = static_cast<std::size_t>(status);
  return index < names.size() ? names[index] : "unknown";
}

void detail::require_value(const Launch& launch) {
  const Node* node = Handles::node(launch);
  if (node == nullptr) throw std::logic_error("this Future is empty: TaskSystem::async makes one");
  if (launch.status() == Status::pending) {
    throw std::logic_error("this Future is still pending: name it in .after, or call TaskSystem::get");
  }
  if (node->failure == nullptr) return;
  node->failure->reported = true;
  std::rethrow_exception(node->failure->error);
}

void Event::set() const { end(*this, nullptr); }

void Event::fail(std::exception_ptr error) const {
  if (!error) throw std::invalid_argument("Event::fail needs an exception, and this exception_ptr is null");
  end(*this, std::move(error));
}

}  // namespace weft
