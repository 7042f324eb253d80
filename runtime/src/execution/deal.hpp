#pragma once

// Starts a long loop on all threads at once, each on the same slice as last time so that its data is in its cache.
//
// The loop is cut into a slice for each thread, and opened with one store that all idle threads are polling for. Each
// claims its home slice, on a line of its own, and from there on the slice is a chunk like any other. A slice whose
// thread stays away goes to any other a moment later. A loop of fewer tasks than threads divides them into a team for
// each task, and a loop inside the task is dealt to that team.
//
// The slices of a short `run` follow the team's Shares. A launch's are even, since nobody sees how long they took.
//
// A long loop is folded: it is dealt in rounds, which go through the team forwards and backwards in turn. Stealing
// cannot mend a cost that rises or falls with the index, because by the time that anyone is free, long tasks are all
// that is left. If neither end costs more, a long `run` is turned: it takes its rounds in the opposite order to the
// last one. Each thread then begins with the data that it touched last, which is all that its cache has of a large
// array.
//
// A Deal is reused, so each use has a generation, and a slot holds the last one in which it was claimed. All slices of
// a use are claimed before the next begins. So a claim that succeeds shows that the ticket was not stale, and that the
// fields read between the two were that use's.

#include "execution/frame.hpp"
#include "execution/shares.hpp"

#include <weft/ranges.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <optional>
#include <vector>

namespace weft::detail {

/// How a loop begins. The last three are folded. One that has a costlier end has that run first, so that what is left
/// to steal at the end is short.
enum class Start : std::uint8_t { alone, dealt, turned, folded, folded_from_back };

class Deal {
 public:
  /// Names one use. False when no slice is left.
  struct Ticket {
    std::uint64_t bits = 0;

    explicit operator bool() const noexcept { return bits != 0; }
    [[nodiscard]] std::uint64_t generation() const noexcept { return bits >> 16; }
    /// Whether the slices follow the team's Shares.
    [[nodiscard]] bool is_weighted() const noexcept { return (bits >> 15 & 1) != 0; }
    [[nodiscard]] bool is_from_back() const noexcept { return (bits >> 14 & 1) != 0; }
    [[nodiscard]] std::size_t rounds() const noexcept { return (bits >> 10 & 0xf) + 1; }
    [[nodiscard]] std::size_t threads() const noexcept { return bits & 0x3ff; }
  };
  static_assert(tuning::most_rounds <= 0x10 && tuning::most_slices <= 0x3ff);

  /// Names a slice, by its thread's place in the team.
  struct Seat {
    std::size_t place;
    std::size_t round;
  };

  void make_slots(std::size_t threads) {
    slots_ = std::vector<Slot>(threads);
    times_.resize(threads);
    shares_ = Shares(threads);
  }

  // The owner's.

  [[nodiscard]] bool is_free() noexcept {
    return state_ == State::free || (state_ == State::left_open && !any_slice(ticket()));
  }
  /// How many threads have a home slice in a loop that the thread of `home` deals from `outer`.
  [[nodiscard]] std::size_t team_size(const Origin& outer, std::size_t home) const noexcept {
    const std::size_t first = home % outer.team_stride;
    return first < slots_.size() ? (slots_.size() - first - 1) / outer.team_stride + 1 : 0;
  }

  /// Lets other threads in, and returns the owner's slice. Sequentially consistent, so that ParkingLot::announce may
  /// follow. `dealt` names this Deal. A loop with a root stays in use until `end_tally`.
  [[nodiscard]] Range open(const Loop& dealt, const Origin& its_origin, std::size_t home, Start start,
                           Nanoseconds now) noexcept {
    const std::size_t threads = std::min(dealt.count.get(), team_size(its_origin, home));
    const std::size_t rounds = start == Start::dealt ? 1 : rounds_for(dealt.count / threads);
    const std::uint32_t stride = its_origin.team_stride;
    const Team team{stride, static_cast<std::uint32_t>(home % stride)};
    if (team_.get() != team) {
      team_ = team;
      shares_.forget();
    }
    takes_shares_ = dealt.root != nullptr && rounds == 1 && dealt.count >= Shares::fewest_indices * threads;
    const bool is_weighted = takes_shares_ && !shares_.are_even();
    // With an odd number of rounds, turning round would give the threads other slices.
    const bool turns = start == Start::turned && dealt.root != nullptr && rounds % 2 == 0;
    if (rounds != 1) was_from_back_ = turns ? !was_from_back_ : start == Start::folded_from_back;
    const Ticket use{++generation_ << 16 | std::uint64_t{is_weighted} << 15 |
                     std::uint64_t{rounds != 1 && was_from_back_} << 14 | (rounds - 1) << 10 | threads};
    const Seat own{home / stride < threads ? home / stride : 0, 0};
    claimed_in(own).store(generation_, relaxed);
    state_ = dealt.root != nullptr ? State::tallied : State::left_open;
    if (state_ == State::tallied) {
      expected_ += dealt.count;
      is_in_series_ = FastClock::is_recent(ended_at_, now, tuning::borrowed_spin);
    }
    Origin from = its_origin;
    from.team_stride = stride * static_cast<std::uint32_t>(threads);
    // From one loop to the next, this and the team mostly stay in every thread's cache.
    if (origin_ != from) origin_ = from;
    threads_ = threads;
    ripe_at_ = now + tuning::slice_grace;
    loop_ = dealt;
    ticket_.store(use.bits);
    return slice(dealt.count, use, own);
  }

  /// Sixteen tallies are read side by side, where sixteen updates of one counter would queue. They never go down.
  [[nodiscard]] bool is_finished() const noexcept {
    std::size_t sum = 0;
    for (const Slot& slot : slots_) sum += slot.finished.load();
    return sum == expected_;
  }
  void end_tally(Nanoseconds now) noexcept {
    state_ = State::free;
    is_in_series_ = false;
    ended_at_ = now;
  }
  /// For a loop that has just finished: how long after `start` each thread of its team did. Empty if one never came.
  [[nodiscard]] std::span<const Nanoseconds> times(Nanoseconds start) noexcept {
    const Team team = team_;
    for (std::size_t place = 0; place < threads_; ++place) {
      times_[place] = slots_[team.first + place * team.stride].reported_at.get() - start;
      if (times_[place] < Nanoseconds{}) return {};
    }
    return std::span(times_).first(threads_);
  }
  /// Lets a loop that has just finished decide the slices of later ones.
  void adjust_shares(Nanoseconds start) noexcept {
    if (!takes_shares_ || generation_ % tuning::share_timing_period >= tuning::runs_per_share_change) return;
    const std::span<const Nanoseconds> taken = times(start);
    if (taken.empty() || !shares_.note(taken, loop_.count)) return;
    for (std::size_t place = 0; place < threads_; ++place) {
      slots_[place].share = {place != 0 ? shares_.end_of(place - 1) : 0, shares_.end_of(place)};
    }
  }

  // Anyone's.

  [[nodiscard]] Ticket ticket() const noexcept { return {ticket_.load()}; }
  [[nodiscard]] const Loop& loop() const noexcept { return loop_; }
  [[nodiscard]] const Origin& origin() const noexcept { return origin_; }
  [[nodiscard]] std::size_t homes() const noexcept { return slots_.size(); }
  /// Whether the loop could have had any thread, and has too few tasks for all.
  [[nodiscard]] bool leaves_homes_out() const noexcept { return team_.get().stride == 1 && loop_.count < homes(); }
  /// Whether it is in use for a `run` that began right after the one before, and so is likely to have a successor.
  [[nodiscard]] bool is_in_series() const noexcept { return is_in_series_; }
  /// How many of `threads` are in no team, and may as well sleep.
  [[nodiscard]] static std::size_t spare_threads(std::size_t threads, std::size_t in_teams) noexcept {
    return threads - std::min(threads, in_teams);
  }
  [[nodiscard]] bool is_ripe(Nanoseconds now) const noexcept { return FastClock::has_come(ripe_at_, now); }
  /// The next slice that belongs to the thread of `home`.
  [[nodiscard]] std::optional<Seat> home_slice(Ticket use, std::size_t home) const noexcept {
    std::size_t place = home;
    if (const Team team = team_; team.stride != 1) {
      const auto short_home = static_cast<std::uint32_t>(home);
      place = short_home % team.stride == team.first ? short_home / team.stride : SIZE_MAX;
    }
    for (std::size_t round = 0; place < use.threads() && round < use.rounds(); ++round) {
      if (is_unclaimed(use, {place, round})) return Seat{place, round};
    }
    return std::nullopt;
  }
  /// An unclaimed slice of the earliest round that has any. Thieves that differ in `home` tend to find different ones.
  [[nodiscard]] std::optional<Seat> any_slice(Ticket use, std::size_t home = 0) const noexcept {
    for (std::size_t round = 0; round < use.rounds(); ++round) {
      for (std::size_t step = 1; step <= use.threads(); ++step) {
        if (const Seat seat{(home + step) % use.threads(), round}; is_unclaimed(use, seat)) return seat;
      }
    }
    return std::nullopt;
  }
  [[nodiscard]] bool claim(Ticket use, Seat seat) noexcept {
    std::uint64_t last = claimed_in(seat).load(relaxed);
    return last < use.generation() && claimed_in(seat).compare_exchange_strong(last, use.generation());
  }
  /// Spares later thieves the look at every slot, once all are claimed.
  void close(Ticket use) noexcept { ticket_.compare_exchange_strong(use.bits, 0); }
  /// Sequentially consistent, so that Latch::notify may follow.
  void add_finished(std::size_t home, std::size_t count, Nanoseconds now) noexcept {
    Slot& slot = slots_[home < slots_.size() ? home : 0];
    slot.reported_at = now;
    slot.finished.fetch_add(count);
  }

  /// It is that of `use` only if a claim succeeds afterwards.
  [[nodiscard]] Range slice(std::size_t count, Ticket use, Seat seat) const noexcept {
    const std::size_t slices = use.rounds() * use.threads();
    const bool has_vectors = count >= tuning::index_alignment * tuning::index_alignment * slices;
    const std::size_t mask = has_vectors ? -tuning::index_alignment : SIZE_MAX;
    const std::size_t in_round = seat.round % 2 == 0 ? seat.place : use.threads() - 1 - seat.place;
    std::size_t index = seat.round * use.threads() + in_round;
    if (use.is_from_back()) index = slices - 1 - index;
    Range bounds;
    if (use.is_weighted()) {
      const Share share = slots_[index].share;
      bounds = {Shares::index_at(share.begin, count), Shares::index_at(share.end, count)};
    } else {
      const std::size_t each = count / slices;
      const std::size_t rest = count % slices;
      bounds = {index * each + std::min(index, rest), (index + 1) * each + std::min(index + 1, rest)};
    }
    return {bounds.first & mask, index + 1 == slices ? count : bounds.last & mask};
  }

 private:
  /// The threads whose home is `first` and a multiple of `stride`.
  struct alignas(8) Team {
    std::uint32_t stride = 1;
    std::uint32_t first = 0;

    bool operator==(const Team&) const = default;
  };

  struct alignas(8) Share {
    Shares::Fraction begin = 0;
    Shares::Fraction end = 0;
  };

  /// The owner reads only the second line, so the first stays in its thread's cache.
  struct Slot {
    alignas(line_pair) mutable std::array<std::atomic<std::uint64_t>, tuning::most_rounds> claimed_in{};
    Racy<Share> share;
    /// Tasks that this slot's threads have run, in all tallied uses.
    alignas(line_pair) std::atomic<std::size_t> finished{0};
    Racy<Nanoseconds> reported_at;
  };

  [[nodiscard]] static std::size_t rounds_for(std::size_t tasks_each) noexcept {
    return tasks_each < tuning::fewest_tasks_to_balance ? std::min(tasks_each, tuning::most_rounds) : 2;
  }
  [[nodiscard]] std::atomic<std::uint64_t>& claimed_in(Seat seat) const noexcept {
    return slots_[seat.place].claimed_in[seat.round];
  }
  [[nodiscard]] bool is_unclaimed(Ticket use, Seat seat) const noexcept {
    return claimed_in(seat).load(relaxed) < use.generation();
  }

  alignas(line_pair) std::atomic<std::uint64_t> ticket_{0};
  Loop loop_;
  static_assert(sizeof ticket_ + sizeof loop_ <= cache_line, "one miss must bring a thread both");
  alignas(line_pair) Origin origin_;
  Racy<Team> team_;
  std::vector<Slot> slots_;
  alignas(line_pair) Racy<Nanoseconds> ripe_at_;

  alignas(line_pair) std::uint64_t generation_ = 0;  ///< The owner's alone, like all but the last.
  std::size_t expected_ = 0;
  std::size_t threads_ = 0;
  std::vector<Nanoseconds> times_;
  Shares shares_;
  bool takes_shares_ = false;
  bool was_from_back_ = false;  ///< The last loop that had several rounds.
  Nanoseconds ended_at_{};
  enum class State : std::uint8_t { free, tallied, left_open } state_ = State::free;
  Racy<bool> is_in_series_;
};

}  // namespace weft::detail
