#pragma once

// Where a thief begins its look at other threads' frames, and how many of them it compares.
//
// A small theft is soon followed by another, and by a wait for it, so comparing pays. But not while thefts come so fast
// that the look takes as long as the work. And beside a stream of launches some loop may never be the best, so now and
// then a thief takes from each thread in turn.

#include "platform/clock.hpp"
#include "platform/tuning.hpp"

namespace weft::detail {

struct Lane;

class VictimChoice {
 public:
  struct Look {
    Lane* first;
    int to_compare;
    bool is_fair = false;
  };

  explicit VictimChoice(Lane& own) noexcept : last_victim_(&own), next_in_turn_(&own) {}

  [[nodiscard]] Look plan(Nanoseconds now) const noexcept {
    if (!has_chosen()) return {last_victim_, tuning::most_frames_compared};
    if (!FastClock::is_recent(fair_at_, now, tuning::fair_theft_interval)) return {next_in_turn_, 1, true};
    // Who had more than enough a moment ago probably still has.
    const bool is_hurried = !was_dealt_ && FastClock::is_recent(chosen_at_, now, tuning::worth_comparing);
    return {last_victim_, is_hurried ? 1 : tuning::most_frames_compared};
  }

  /// `look` has chosen `victim`, which is followed by `next` in the ring. In a dealt loop thefts are few and come at
  /// its end, which a poor choice delays. So there a thief is never hurried.
  void note(const Look& look, Lane* victim, Lane* next, bool is_dealt, Nanoseconds now) noexcept {
    if (look.is_fair || !has_chosen()) {
      next_in_turn_ = next;
      fair_at_ = now;
    }
    last_victim_ = victim;
    chosen_at_ = now;
    was_dealt_ = is_dealt;
  }

 private:
  [[nodiscard]] bool has_chosen() const noexcept { return chosen_at_ != Nanoseconds{}; }

  Lane* last_victim_;
  Lane* next_in_turn_;
  Nanoseconds chosen_at_{};
  Nanoseconds fair_at_{};
  bool was_dealt_ = false;
};

}  // namespace weft::detail
