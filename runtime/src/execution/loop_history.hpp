#pragma once

#include "execution/deal.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <source_location>
#include <utility>

namespace weft::detail {

/// How long a loop took.
struct LoopTimes {
  Nanoseconds first_slice{};  ///< Of the thread that began it, like the next. Zero unless it was dealt.
  Nanoseconds later_slices{};
  Nanoseconds whole{};
  Deal::Ticket use{};
};

/// Remembers how long loops took, by their body, their line and the size of their count. A wrong answer costs some
/// microseconds and no balance, since any loop can be stolen from. So threads may overwrite each other's notes.
class LoopHistory {
 public:
  using Key = std::uint64_t;

  [[nodiscard]] static Key key_of(const Loop& loop, std::source_location where) noexcept {
    const auto body = reinterpret_cast<std::uintptr_t>(loop.run.get());
    return (body + (std::uint64_t{where.line()} << 6) + std::bit_width(loop.count.get())) * 0x9e3779b97f4a7c15;
  }

  [[nodiscard]] Start start_of(Key key) const noexcept { return entry_of(key).start; }

  /// How many of its last runs in a row were too short to fold, up to `tuning::runs_before_trusting`.
  [[nodiscard]] unsigned short_runs(Key key) const noexcept { return entry_of(key).short_runs; }

  void note(Key key, const LoopTimes& times) noexcept {
    Entry entry = entry_of(key);
    const Start best = best_start(entry.start, times);
    const Entry before = entry;
    const unsigned patience = best == Start::alone   ? tuning::runs_before_undealing << 2 * entry.mistakes
                              : best == Start::dealt ? tuning::runs_before_dealing
                                                     : tuning::runs_before_folding;
    if (best == entry.start) {
      entry.doubts = 0;
      if (best == Start::alone) entry.mistakes = 0;
    } else if (++entry.doubts >= patience) {
      if (best == Start::alone && patience < tuning::most_runs_before_undealing) ++entry.mistakes;
      entry.doubts = 0;
      entry.start = best;
    }
    if (times.whole >= tuning::worth_folding) {
      entry.short_runs = 0;
    } else if (entry.short_runs < tuning::runs_before_trusting) {
      ++entry.short_runs;
    }
    if (entry != before) entries_[key >> 56] = entry;
  }

  /// For a thread that has had a long part of a launch, of which the one that began it knows nothing.
  void note_long_part(Key key) noexcept {
    Entry entry = entry_of(key);
    if (std::exchange(entry.short_runs, 0) != 0) entries_[key >> 56] = entry;
  }

 private:
  struct alignas(8) Entry {
    std::uint16_t tag = 0;
    std::uint16_t doubts = 0;  ///< Runs in a row that have called for another start.
    Start start = Start::alone;
    std::uint8_t mistakes = 0;  ///< Tries alone, since the last that went well.
    std::uint8_t short_runs = 0;

    bool operator==(const Entry&) const = default;
  };

  [[nodiscard]] Entry entry_of(Key key) const noexcept {
    const auto tag = static_cast<std::uint16_t>(key >> 40);
    const Entry entry = entries_[key >> 56];
    return entry.tag == tag ? entry : Entry{tag};
  }

  [[nodiscard]] static Start best_start(Start last, const LoopTimes& times) noexcept {
    const auto& [first, later, whole, use] = times;
    const Start if_even = whole >= tuning::worth_turning ? Start::turned : std::max(last, Start::folded);
    if (last > Start::dealt) {
      if (whole < tuning::worth_folding || first + later < tuning::worth_folding / 2) return Start::dealt;
      const Nanoseconds like_first = first * static_cast<int>(use.rounds() - 1);
      const bool began_at_cheap_end = later > 2 * like_first;
      if (use.rounds() == 1 || (!began_at_cheap_end && like_first <= 2 * later)) return if_even;
      return use.is_from_back() == began_at_cheap_end ? Start::folded : Start::folded_from_back;
    }
    if (whole >= tuning::worth_folding) return if_even;
    if (last == Start::alone) return whole >= tuning::worth_dealing ? Start::dealt : Start::alone;
    return first < tuning::worth_dealing / 2 ? Start::alone : Start::dealt;
  }

  alignas(line_pair) std::array<Racy<Entry>, 256> entries_;
};

}  // namespace weft::detail
