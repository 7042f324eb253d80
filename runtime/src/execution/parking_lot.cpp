#include "execution/parking_lot.hpp"

#include "platform/jitter.hpp"
#include "platform/step_count.hpp"

#include <mutex>

namespace weft::detail {
namespace {

bool anyone(const Sleeper& /*sleeper*/) noexcept { return true; }
bool is_no_last_resort(const Sleeper& sleeper) noexcept { return sleeper.rank != Sleeper::last_resort; }

}  // namespace

template <class Wanted>
Sleeper* ParkingLot::take_first(Sleeper*& list, Wanted wanted) noexcept {
  Sleeper** link = &list;
  while (*link != nullptr && !wanted(**link)) link = &(*link)->next_;
  Sleeper* sleeper = *link;
  if (sleeper == nullptr) return nullptr;
  *link = sleeper->next_;
  sleeper->is_listed_ = false;
  counts_.fetch_add(sleeper->takes_anything() ? one_searcher - one_sleeper : -one_picky);
  if (sleeper->awaits != no_epoch) --syncs_;
  if (picky_ == nullptr && !sleeper->takes_anything()) picky_limit_.store(no_epoch);
  return sleeper;
}

template <class Wanted>
bool ParkingLot::wake_first(Sleeper*& list, Wanted wanted) noexcept {
  std::unique_lock lock(lock_);
  Sleeper* sleeper = take_first(list, wanted);
  lock.unlock();
  if (sleeper == nullptr) return false;
  count_step();
  jitter();
  sleeper->wake();
  return true;
}

bool ParkingLot::fill_vacancies(std::size_t spare, std::size_t most) noexcept {
  for (std::uint64_t counts = counts_.load(); vacancies_in(counts) > spare;) {
    const std::size_t taken = std::min(vacancies_in(counts) - spare, most);
    if (!counts_.compare_exchange_weak(counts, counts - taken * (one_sleeper + one_vacancy))) continue;
    count_step();
    jitter();
    source_->fill(taken);
    return true;
  }
  return false;
}

void ParkingLot::wake_one() noexcept {
  if (const std::uint64_t counts = counts_.load(); vacancies_in(counts) != 0) {
    const bool has_listed = (counts & all_sleepers) > vacancies_in(counts);
    if (has_listed && wake_first(sleepers_, is_no_last_resort)) return;
    if (fill_vacancies(0, 1) && !(has_listed && needs_searchers(1))) return;
  }
  wake_first(sleepers_, anyone);
}

void ParkingLot::wake_searchers(std::size_t wanted) noexcept {
  for (std::size_t woken = 0; woken < fan_out_ && needs_searchers(wanted); ++woken) wake_one();
}

bool ParkingLot::wake_beyond(std::size_t spare) noexcept {
  std::size_t woken = 0;
  for (; woken < fan_out_ && (counts_.load() & all_sleepers) > spare; ++woken) wake_one();
  return woken != 0;
}

void ParkingLot::wake_for(std::uint64_t epoch, std::size_t amount) noexcept {
  if (wakes_for_each_) {
    for (std::size_t left = std::min(amount, counts_.load() & all_sleepers); left != 0; --left) wake_one();
  } else {
    wake_searchers(amount);
  }
  if (picky_limit_.load() < epoch) return;
  wake_first(picky_, [&](const Sleeper& sleeper) { return sleeper.takes >= epoch; });
}

void ParkingLot::enlist(Sleeper& sleeper, bool was_searching) noexcept {
  sleeper.latch.may_sleep.store(true);
  if (sleeper.takes == no_epoch) return;
  const std::scoped_lock lock(lock_);
  Sleeper** link = sleeper.takes_anything() ? &sleepers_ : &picky_;
  while (*link != nullptr && (*link)->rank < sleeper.rank) link = &(*link)->next_;
  sleeper.next_ = std::exchange(*link, &sleeper);
  sleeper.is_listed_ = true;
  if (sleeper.awaits != no_epoch) ++syncs_;
  if (sleeper.takes_anything()) {
    counts_.fetch_add(was_searching ? one_sleeper - one_searcher : one_sleeper);
  } else {
    picky_limit_.store(std::max(picky_limit_.load(), sleeper.takes));
    counts_.fetch_add(one_picky);
  }
}

void ParkingLot::delist(Sleeper& sleeper) noexcept {
  sleeper.latch.may_sleep.store(false, relaxed);
  if (sleeper.takes == no_epoch) return;
  const std::scoped_lock lock(lock_);
  if (!sleeper.is_listed_) return;
  take_first(sleeper.takes_anything() ? sleepers_ : picky_, [&](const Sleeper& other) { return &other == &sleeper; });
}

bool ParkingLot::withdraw(Sleeper& sleeper) noexcept {
  const std::scoped_lock lock(lock_);
  if (!std::exchange(sleeper.is_listed_, false)) return false;
  Sleeper** link = &sleepers_;
  while (*link != &sleeper) link = &(*link)->next_;
  *link = sleeper.next_;
  counts_.fetch_sub(one_sleeper);
  return true;
}

void ParkingLot::wake_syncs(std::uint64_t drained) noexcept {
  const auto is_done = [&](const Sleeper& sleeper) { return sleeper.awaits != no_epoch && sleeper.awaits <= drained; };
  while (syncs_.load() != 0 && (wake_first(picky_, is_done) || wake_first(sleepers_, is_done))) {
  }
}

void ParkingLot::wake_all() noexcept {
  while (wake_first(sleepers_, anyone)) {
  }
}

}  // namespace weft::detail
