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
  try {
    line_.push_back({node.priority, node.weak().id, &node});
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
  return pass_on(*place);
}

bool Turnstile::has_moved() noexcept {
  const std::scoped_lock lock(lock_);
  return std::exchange(has_moved_, false);
}

Node* Turnstile::overtake() noexcept {
  const std::scoped_lock lock(lock_);
  return pass_on(holders_[overtaken_++ % holders_.size()]);
}

Node* Turnstile::pass_on(const Node*& place) noexcept {
  place = nullptr;
  if (line_.empty()) return nullptr;
  std::ranges::pop_heap(line_, std::greater());
  Node* next = line_.back().node;
  line_.pop_back();
  if (line_.empty()) has_line_.store(false);
  place = next;
  return next;
}

}  // namespace weft::detail
