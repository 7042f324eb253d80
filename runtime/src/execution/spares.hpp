#pragma once

// Spare threads, which run ready work while the usual ones are held in tasks.
//
// A held thread lends its place. While more places are lent than spares are running, the *door* stands in the parking
// lot: a sleeper with no thread, behind all others. So a spare comes when a worker would have been woken and none is
// sure to come, and no work is missed, by the protocol of parking_lot.hpp. It leaves when it finds no work, or between
// two launches once its place is wanted back. A spare that is held itself does not count as running.
//
// With no workers, tasks run one at a time: whoever comes back from being held waits until a place is free.

#include "execution/parking_lot.hpp"
#include "platform/relay.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>

namespace weft::detail {

struct Lane;

/// What keeps a thread from running tasks.
enum class Hold : std::uint8_t {
  none,
  outside_task,  ///< A wait that would run anything. It lends only so that a held spare can go on.
  join,          ///< Its thieves are at work, so it lends only if every worker and a wait are held too.
  long_join,     ///< It lends if a wait is held. That may be a spare's, which has no place to lend.
  wait,          ///< It lends once every worker is held.
  long_wait,     ///< It lends at once.
};

class Spares {
 public:
  explicit Spares(Core& core) noexcept;

  /// For a thread that is about to sleep or block. It may say so again, with a stronger reason.
  void hold(Lane& lane, Hold reason) noexcept;
  /// For the same thread, before it runs a task or returns to one.
  void release(Lane& lane) noexcept;

  /// Whether a spare would come for ready work.
  [[nodiscard]] bool would_serve() noexcept;
  /// Whether none could come, however long a wait lasted.
  [[nodiscard]] bool is_exhausted() noexcept;
  /// Whether one is wanted, and there are as many as there may be.
  [[nodiscard]] bool is_at_cap() noexcept;
  /// Joins the threads. Nothing is outstanding any more.
  void stop() noexcept;

 private:
  class Duty;

  struct Door : Sleeper {
    explicit Door(Spares& its_spares) noexcept : spares(its_spares) {}
    void wake() noexcept override { spares.call_spare(); }

    Spares& spares;
  };

  struct Spare {
    enum class State : std::uint8_t { gone, resting, on_duty };

    Lane* lane = nullptr;
    State state = State::gone;
    std::condition_variable called;
    Relay threads;
  };

  void call_spare() noexcept;
  void serve(Spare& spare) noexcept;
  // Under the mutex.
  void put_on_duty();
  [[nodiscard]] bool has_free_place() const noexcept { return lent_ > running_ + returning_; }
  void settle() noexcept;

  Core& core_;
  std::atomic<bool> has_surplus_{false};  ///< A running spare should leave.
  std::mutex mutex_;                      ///< For all below.
  std::condition_variable place_freed_;
  Door door_{*this};
  bool is_door_out_ = false;  ///< In the lot, or being woken.
  bool is_refused_ = false;   ///< The system would not start the last one.
  bool is_stopping_ = false;
  std::size_t lent_ = 0;
  std::size_t on_duty_ = 0;
  std::size_t running_ = 0;    ///< On duty, and not held.
  std::size_t returning_ = 0;  ///< Threads that wait for a place.
  std::size_t held_workers_ = 0;
  std::size_t held_waits_ = 0;
  std::deque<Spare> spares_;
};

}  // namespace weft::detail
