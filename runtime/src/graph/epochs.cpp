#include "graph/epochs.hpp"

#include "waiting/bystanders.hpp"

namespace weft::detail {

Epochs::Epochs(Bystanders& bystanders) : bystanders_(bystanders) {
  Epoch& first = storage_.emplace_back();
  first.number = no_epoch + 1;
  first.count = 0;
  open_ = &first;
}

std::uint64_t Epochs::close() {
  std::unique_lock lock(mutex_);
  Epoch& closing = *open_.load();
  const std::uint64_t number = closing.number;
  Epoch& fresh = unused_ != nullptr ? *std::exchange(unused_, unused_->next) : storage_.emplace_back();
  fresh.number = number + 1;
  fresh.count.store(1, std::memory_order_release);  // Release: pairs with enter(), whose caller reads `number`.
  closing.next = &fresh;
  open_.store(&fresh, std::memory_order_release);
  const bool empty = closing.count.fetch_or(Epoch::closed, std::memory_order_acq_rel) == 0;
  lock.unlock();
  if (empty) retire(closing);
  return number;
}

void Epochs::retire(Epoch& epoch) noexcept {
  {
    const std::scoped_lock lock(mutex_);
    for (Epoch* drained = &epoch; drained != nullptr;) {
      Epoch& next = *std::exchange(drained->next, unused_);
      unused_ = drained;
      const bool next_too = next.count.fetch_sub(1, std::memory_order_acq_rel) == (Epoch::closed | 1);
      drained_.store(drained->number);
      drained = next_too ? &next : nullptr;
    }
  }
  bystanders_.wake_all();
}

bool Epochs::is_idle() noexcept { return open_.load()->count.load() == 0; }

}  // namespace weft::detail
