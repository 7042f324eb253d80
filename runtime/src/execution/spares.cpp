#include "execution/spares.hpp"

#include "execution/core.hpp"
#include "execution/help.hpp"

#include <weft/this_task.hpp>

namespace weft::detail {

class Spares::Duty : public Goal {
 public:
  explicit Duty(const Spares& spares) noexcept
      : Goal({.epoch_limit = every_epoch, .is_preemptible = true, .follows_edges = false}, Rest::leaves),
        spares_(spares) {}

  [[nodiscard]] bool is_reached() noexcept override { return spares_.has_surplus_.load(); }

 private:
  const Spares& spares_;
};

Spares::Spares(Core& core) noexcept : core_(core) {
  door_.takes = every_epoch;
  door_.rank = Sleeper::last_resort;
}

void Spares::hold(Lane& lane, Hold reason) noexcept {
  const std::size_t workers = core_.scheduler->traits.workers;
  {
    const std::scoped_lock lock(mutex_);
    const Hold earlier = std::exchange(lane.hold, std::max(lane.hold, reason));
    if (earlier == Hold::none && lane.is_spare) --running_;
    if (earlier == Hold::none && lane.is_worker() && !lane.is_spare) ++held_workers_;
    if (earlier < Hold::wait && reason >= Hold::wait) ++held_waits_;
    const bool is_starved = (held_workers_ == workers || reason == Hold::long_join) && held_waits_ != 0;
    const bool lends = reason == Hold::outside_task ? on_duty_ != 0 : reason == Hold::long_wait || is_starved;
    if (lends && !lane.is_spare && !std::exchange(lane.has_lent, true)) ++lent_;
    settle();
    if (!is_door_out_) return;
  }
  take_last_look(lane);
}

void Spares::release(Lane& lane) noexcept {
  std::unique_lock lock(mutex_);
  if (std::exchange(lane.hold, Hold::none) >= Hold::wait) --held_waits_;
  if (core_.scheduler->traits.workers == 0 && (lane.is_spare || lane.has_lent)) {
    ++returning_;
    settle();
    place_freed_.wait(lock, [&] { return lent_ > running_; });
    --returning_;
  }
  if (lane.is_spare) ++running_;
  if (lane.is_worker() && !lane.is_spare) --held_workers_;
  if (std::exchange(lane.has_lent, false)) --lent_;
  settle();
}

void Spares::settle() noexcept {
  has_surplus_.store(running_ + returning_ > lent_);
  if (returning_ != 0 && lent_ > running_) place_freed_.notify_one();
  if (!has_free_place() || on_duty_ == tuning::most_spares) {
    is_door_out_ = is_door_out_ && !core_.lot.withdraw(door_);
  } else if (!std::exchange(is_door_out_, true)) {
    core_.lot.enlist(door_, false);
  }
}

void Spares::call_spare() noexcept {
  std::unique_lock lock(mutex_);
  if (!has_free_place() || on_duty_ == tuning::most_spares) {
    // The door counts as a searcher now, and someone may have relied on that.
    is_door_out_ = false;
    lock.unlock();
    core_.lot.end_search();
    return core_.lot.wake_searchers(1);
  }
  try {
    put_on_duty();
    is_door_out_ = is_refused_ = false;
    settle();
  } catch (const std::exception&) {
    core_.lot.enlist(door_, true);  // The held threads try again after each nap.
    if (std::exchange(is_refused_, true)) return;
    lock.unlock();
    core_.log.write(LogLevel::warn, "the system would not start a spare thread, so ready work waits");
  }
}

void Spares::put_on_duty() {
  auto found = std::ranges::find(spares_, Spare::State::resting, &Spare::state);
  if (found == spares_.end()) found = std::ranges::find(spares_, Spare::State::gone, &Spare::state);
  Spare& spare = found != spares_.end() ? *found : spares_.emplace_back();
  if (spare.lane == nullptr) spare.lane = &core_.lanes.add_worker(core_.scheduler->traits.workers + spares_.size());
  if (spare.state == Spare::State::gone)
    spare.threads.start(core_.settings.task_threads, "weft-spare", [this, &spare] { serve(spare); });
  spare.state = Spare::State::on_duty;
  spare.called.notify_one();
  ++on_duty_;
  ++running_;
}

void Spares::serve(Spare& spare) noexcept {
  std::unique_lock lock(mutex_);
  Lane& lane = *spare.lane;
  while (spare.state == Spare::State::on_duty) {
    lock.unlock();
    {
      const WorkerBinding binding(lane);
      lane.starts_searching = true;
      Duty duty(*this);
      static_cast<void>(help_until(lane, duty));
    }
    lock.lock();
    spare.state = Spare::State::resting;
    --on_duty_;
    --running_;
    settle();
    lock.unlock();
    take_last_look(lane);
    lock.lock();
    spare.called.wait_for(lock, tuning::spare_rest,
                          [&] { return spare.state == Spare::State::on_duty || is_stopping_; });
  }
  spare.state = Spare::State::gone;
}

bool Spares::would_serve() noexcept {
  const std::scoped_lock lock(mutex_);
  return is_door_out_ && !is_refused_;
}

bool Spares::is_exhausted() noexcept {
  const std::scoped_lock lock(mutex_);
  return is_refused_ || on_duty_ == tuning::most_spares;
}

bool Spares::is_at_cap() noexcept {
  const std::scoped_lock lock(mutex_);
  return has_free_place() && on_duty_ == tuning::most_spares;
}

void Spares::stop() noexcept {
  std::unique_lock lock(mutex_);
  is_stopping_ = true;
  lock.unlock();
  for (Spare& spare : spares_) {
    spare.called.notify_one();
    spare.threads.join();
  }
}

LentPlace::LentPlace() noexcept {
  Inside::any_lane([&](Lane& lane) {
    if (lane.hold == Hold::none && !lane.core.is_inherited()) lane_ = &lane;
    return true;
  });
  if (lane_ != nullptr) lane_->core.spares.hold(*lane_, Hold::long_wait);
}

LentPlace::~LentPlace() {
  if (lane_ != nullptr) lane_->core.spares.release(*lane_);
}

}  // namespace weft::detail
