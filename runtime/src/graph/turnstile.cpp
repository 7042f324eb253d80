#include "graph/turnstile.hpp"

#include <algorithm>
#include <functional>

namespace weft::detail {

bool Turnstile::admit(Node& node) noexcept {
  std::unique_lock lock(lock_);
  if (const auto place = std::ranges::find(holders_, nullptr); place != holders_.end()) {
    *place = &node;
    has_moved_ = true;
    return true;
  }
  // Under the lock, so that a later stop finds it in the line.
  if (node.stop.load(relaxed)) return true;
  try {
    line_.push_back({true, node.priority, node.weak().id, &node});
  } catch (const std::bad_alloc&) {
    return true;
  }
  std::ranges::push_heap(line_, std::greater());
  if (line_.size() == 1) {
    has_line_.store(true);
    lock.unlock();
    keeper_.unpark();
  }
  return false;
}

Node* Turnstile::leave(const Node& node) noexcept {
  const std::scoped_lock lock(lock_);
  const auto place = std::ranges::find(holders_, &node);
  if (place == holders_.end()) return nullptr;
  has_moved_ = true;
  Node* next = take_first();
  *place = next;
  return next;
}

bool Turnstile::has_moved() noexcept {
  const std::scoped_lock lock(lock_);
  return std::exchange(has_moved_, false);
}

Node* Turnstile::overtake() noexcept {
  const std::scoped_lock lock(lock_);
  Node* next = take_first();
  holders_[overtaken_++ % holders_.size()] = next;
  return next;
}

void Turnstile::put_stopped_first() noexcept {
  const std::scoped_lock lock(lock_);
  for (Waiting& waiting : line_) waiting.is_live = !waiting.node->stop.load(relaxed);
  std::ranges::make_heap(line_, std::greater());
}

Node* Turnstile::withdraw_first_if_stopped() noexcept {
  const std::scoped_lock lock(lock_);
  return line_.empty() || line_.front().is_live ? nullptr : take_first();
}

Node* Turnstile::take_first() noexcept {
  if (line_.empty()) return nullptr;
  std::ranges::pop_heap(line_, std::greater());
  Node* first = line_.back().node;
  line_.pop_back();
  if (line_.empty()) has_line_.store(false);
  return first;
}

}  // namespace weft::detail
