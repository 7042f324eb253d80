#include "graph/epochs.hpp"

#include <new>

namespace weft::detail {

Epochs::Epochs(std::function<void(std::uint64_t)> on_drained) : on_drained_(std::move(on_drained)) {
  Group& first = storage_.emplace_back();
  first.epoch = no_epoch + 1;
  first.count = 0;
  open_ = &first;
  unused_ = &storage_.emplace_back();
}

Epochs::Closing Epochs::close() noexcept {
  std::unique_lock lock(mutex_);
  Group& closing = *open_.load();
  const std::uint64_t number = closing.epoch;
  try {
    if (unused_ == nullptr) unused_ = &storage_.emplace_back();
  } catch (const std::bad_alloc&) {
    return {number - 1, true};
  }
  Group& fresh = *std::exchange(unused_, unused_->next);
  fresh.epoch = number + 1;
  fresh.is_awaited = false;
  fresh.count.store(1, std::memory_order_release);  // Release: pairs with enter(), whose caller reads `epoch`.
  closing.next = &fresh;
  closing.is_awaited = true;
  open_.store(&fresh, std::memory_order_release);
  const bool empty = closing.count.fetch_or(Group::closed, std::memory_order_acq_rel) == 0;
  lock.unlock();
  if (empty) retire(closing);
  return {number, false};
}

[[gnu::noinline]] void Epochs::retire(Group& epoch) noexcept {
  std::unique_lock lock(mutex_);
  for (Group* drained = &epoch; drained != nullptr;) {
    Group& next = *std::exchange(drained->next, unused_);
    unused_ = drained;
    const bool next_too = next.count.fetch_sub(1, std::memory_order_acq_rel) == (Group::closed | 1);
    drained_.store(drained->epoch);
    drained = next_too ? &next : nullptr;
  }
  lock.unlock();
  on_drained_(drained_.load());
}

}  // namespace weft::detail
