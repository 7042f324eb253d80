#include "graph/turnstile.hpp"

#include <algorithm>
#include <functional>

namespace weft::detail {

bool Turnstile::admit(Node& node) noexcept {
  const Ticket ticket{true, node.priority, node.weak().id, node.offload->depth, &node};
  std::unique_lock lock(lock_);
  if ((line_.empty() || ticket < line_.front()) && try_turn(ticket)) {
    has_moved_ = true;
    return true;
  }
  // Under the lock, so that a later stop finds it in the line.
  if (node.stop.load(relaxed)) return true;
  try {
    line_.push_back(ticket);
  } catch (const std::bad_alloc&) {
    return true;
  }
  std::ranges::push_heap(line_, std::greater());
  if (line_.size() == 1) {
    has_line_.store(true);
    lock.unlock();
    call_keeper_();
  }
  return false;
}

Node* Turnstile::leave(const Node& node) noexcept {
  const std::scoped_lock lock(lock_);
  if (std::erase_if(holders_, [&](const Ticket& holder) { return holder.node == &node; }) == 0) return nullptr;
  has_moved_ = true;
  return call_first();
}

Node* Turnstile::call_next() noexcept {
  if (!has_line()) return nullptr;
  const std::scoped_lock lock(lock_);
  return call_first();
}

bool Turnstile::look() noexcept {
  const std::scoped_lock lock(lock_);
  std::erase_if(holders_, [](const Ticket& holder) { return holder.was_seen; });
  for (Ticket& holder : holders_) holder.was_seen = true;
  return std::exchange(has_moved_, false);
}

Node* Turnstile::overtake() noexcept {
  const std::scoped_lock lock(lock_);
  return line_.empty() ? nullptr : take_first();
}

void Turnstile::put_stopped_first() noexcept {
  const std::scoped_lock lock(lock_);
  for (Ticket& waiting : line_) waiting.is_live = !waiting.node->stop.load(relaxed);
  std::ranges::make_heap(line_, std::greater());
}

Node* Turnstile::withdraw_first_if_stopped() noexcept {
  const std::scoped_lock lock(lock_);
  return line_.empty() || line_.front().is_live ? nullptr : take_first();
}

bool Turnstile::try_turn(const Ticket& ticket) noexcept {
  const auto goes_first = [&](const Ticket& holder) {
    return holder.depth < ticket.depth && holder.priority <= ticket.priority;
  };
  const Pace pace = pace_.load(relaxed);
  if (holders_.size() >= pace.turns || (pace.keeps_order && std::ranges::any_of(holders_, goes_first))) return false;
  holders_.push_back(ticket);
  return true;
}

Node* Turnstile::call_first() noexcept { return !line_.empty() && try_turn(line_.front()) ? take_first() : nullptr; }

Node* Turnstile::take_first() noexcept {
  std::ranges::pop_heap(line_, std::greater());
  Node* first = line_.back().node;
  line_.pop_back();
  if (line_.empty()) has_line_.store(false);
  return first;
}

}  // namespace weft::detail
