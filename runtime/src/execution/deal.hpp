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
// A long loop is folded: it has two slices for each thread, the same distance from either end. Stealing cannot mend a
// cost that rises or falls with the index, because by the time that anyone is free, long tasks are all that is left.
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
#include <vector>

namespace weft::detail {

/// How a loop begins. A folded one has its costlier half run first, so that what is left to steal at the end is short.
enum class Start : std::uint8_t { alone, dealt, folded, folded_from_back };

class Deal {
 public:
  /// Names one use. False when no slice is left.
  struct Ticket {
    std::uint64_t bits = 0;

    explicit operator bool() const noexcept { return bits != 0; }
    [[nodiscard]] std::uint64_t generation() const noexcept { return bits >> 15; }
    /// Whether the slices follow the team's Shares.
    [[nodiscard]] bool is_weighted() const noexcept { return (bits >> 14 & 1) != 0; }
    [[nodiscard]] Start start() const noexcept { return static_cast<Start>(bits >> 12 & 3); }
    [[nodiscard]] bool is_folded() const noexcept { return start() >= Start::folded; }
    [[nodiscard]] std::size_t threads() const noexcept { return is_folded() ? slices() / 2 : slices(); }
    [[nodiscard]] std::size_t slices() const noexcept { return bits & 0xfff; }
  };
  static_assert(2 * tuning::most_slices <= 0xfff);

  void make_slots(std::size_t threads) {
    slots_ = std::vector<Slot>(threads);
    times_.resize(threads);
    shares_ = Shares(threads);
  }

  // The owner's.

  [[nodiscard]] bool is_free() noexcept {
    return state_ == State::free || (state_ == State::left_open && !any_unclaimed(ticket()));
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
    if (dealt.count < 2 * threads) start = Start::dealt;
    const std::uint32_t stride = its_origin.team_stride;
    const Team team{stride, static_cast<std::uint32_t>(home % stride)};
    if (team_.get() != team) {
      team_ = team;
      shares_.forget();
    }
    takes_shares_ = dealt.root != nullptr && start == Start::dealt && dealt.count >= Shares::fewest_indices * threads;
    const bool is_weighted = takes_shares_ && !shares_.are_even();
    const Ticket use{++generation_ << 15 | std::uint64_t{is_weighted} << 14 | static_cast<std::uint64_t>(start) << 12 |
                     (start == Start::dealt ? threads : 2 * threads)};
    const std::size_t own = home / stride < threads ? home / stride : 0;
    claimed_in(use, own).store(generation_, relaxed);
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
  /// The next slice that belongs to the thread of `home`, or else an index that no use has.
  [[nodiscard]] std::size_t home_slice(Ticket use, std::size_t home) const noexcept {
    std::size_t place = home;
    if (const Team team = team_; team.stride != 1) {
      const auto short_home = static_cast<std::uint32_t>(home);
      place = short_home % team.stride == team.first ? short_home / team.stride : SIZE_MAX;
    }
    if (place >= use.threads()) return SIZE_MAX;
    if (is_unclaimed(use, place)) return place;
    return use.is_folded() && is_unclaimed(use, use.slices() - 1 - place) ? use.slices() - 1 - place : SIZE_MAX;
  }
  [[nodiscard]] bool is_unclaimed(Ticket use, std::size_t index) const noexcept {
    return index < use.slices() && claimed_in(use, index).load(relaxed) < use.generation();
  }
  [[nodiscard]] bool any_unclaimed(Ticket use) const noexcept {
    for (std::size_t index = 0; index < use.slices(); ++index) {
      if (is_unclaimed(use, index)) return true;
    }
    return false;
  }
  [[nodiscard]] bool claim(Ticket use, std::size_t index) noexcept {
    std::uint64_t last = claimed_in(use, index).load(relaxed);
    return last < use.generation() && claimed_in(use, index).compare_exchange_strong(last, use.generation());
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
  [[nodiscard]] Range slice(std::size_t count, Ticket use, std::size_t index) const noexcept {
    const bool has_vectors = count >= tuning::index_alignment * tuning::index_alignment * use.slices();
    const std::size_t mask = has_vectors ? -tuning::index_alignment : SIZE_MAX;
    if (use.start() == Start::folded_from_back) index = use.slices() - 1 - index;
    Range bounds;
    if (use.is_weighted()) {
      const Share share = slots_[index].share;
      bounds = {Shares::index_at(share.begin, count), Shares::index_at(share.end, count)};
    } else {
      const std::size_t each = count / use.slices();
      const std::size_t rest = count % use.slices();
      bounds = {index * each + std::min(index, rest), (index + 1) * each + std::min(index + 1, rest)};
    }
    return {bounds.first & mask, index + 1 == use.slices() ? count : bounds.last & mask};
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
    alignas(line_pair) mutable std::array<std::atomic<std::uint64_t>, 2> claimed_in{};
    Racy<Share> share;
    /// Tasks that this slot's threads have run, in all tallied uses.
    alignas(line_pair) std::atomic<std::size_t> finished{0};
    Racy<Nanoseconds> reported_at;
  };

  [[nodiscard]] std::atomic<std::uint64_t>& claimed_in(Ticket use, std::size_t index) const noexcept {
    return index < use.threads() ? slots_[index].claimed_in[0] : slots_[use.slices() - 1 - index].claimed_in[1];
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
  Nanoseconds ended_at_{};
  enum class State : std::uint8_t { free, tallied, left_open } state_ = State::free;
  Racy<bool> is_in_series_;
};

}  // namespace weft::detail
