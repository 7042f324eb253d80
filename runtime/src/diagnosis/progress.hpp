#pragma once

// Tells how long work has stood still, by comparing one look with the next. So the scheduler keeps no times, and a
// figure is short by up to two looks.

#include "diagnosis/blockers.hpp"
#include "platform/spinning.hpp"

#include <map>
#include <optional>
#include <vector>

namespace weft::detail {

class Progress {
 public:
  /// `patience` is how long work may stand still before it counts as stalled. Zero is for ever.
  explicit Progress(Nanoseconds patience) noexcept : patience_(patience) {}

  /// `elapsed` has passed since the last look. Returns whether anything has happened since, or is outstanding.
  bool look(Core& core, Nanoseconds elapsed);

  /// How long the longest stall has lasted: that of all outstanding work, or of what one wait needs.
  [[nodiscard]] std::optional<Nanoseconds> stall() const noexcept;
  [[nodiscard]] bool is_whole_stalled() const noexcept { return 2 * whole_.length >= patience_; }
  /// Has every stall begin again, because the program is only idle.
  void excuse() noexcept;
  /// The waits that have stalled, or are close to it.
  [[nodiscard]] std::vector<OpenWait> stalled_waits() const;
  /// Whether a stall is due for a report. If so, none of those now under way is due again until it is much older.
  [[nodiscard]] bool take_due_report() noexcept;

  /// How long the thread at `place` has been where `state` says, as far as the looks have seen.
  [[nodiscard]] Nanoseconds time_in_state(std::size_t place, const ThreadState& state) const noexcept;

 private:
  struct Stillness {
    std::optional<std::uint64_t> digest{};  ///< Of the state at the last look.
    Nanoseconds length{};
    Nanoseconds next_report{};

    void update(std::uint64_t now, Nanoseconds elapsed) noexcept;
  };

  void look_at_waits(Core& core, const std::vector<ThreadState>& threads, Nanoseconds elapsed, bool all_is_still);

  Nanoseconds patience_;
  Stillness whole_;
  std::vector<Stillness> threads_;
  std::map<OpenWait, Stillness> waits_;
  std::uint64_t last_sum_ = 0;
};

}  // namespace weft::detail
