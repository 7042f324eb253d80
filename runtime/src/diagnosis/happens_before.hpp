#pragma once

// The order that a program guarantees, as a graph of moments. Each comes after earlier ones, and never changes.
//
// Threads outside tasks may tell each other what they have waited for, by means that weft cannot see. So whatever any
// of them has waited for is *settled*: it comes before every launch made later, with no edge to say so.

#include <cstdint>
#include <limits>
#include <vector>

namespace weft::detail {

/// Moments are numbered as they are added.
using Moment = std::size_t;
inline constexpr Moment no_moment = std::numeric_limits<Moment>::max();

class HappensBefore {
 public:
  /// Stands for all that has been settled so far.
  [[nodiscard]] std::uint64_t horizon() const noexcept { return settlements_; }

  /// A moment of a launch of `epoch`, after `after` and after what was settled at `horizon`.
  [[nodiscard]] Moment add(std::vector<Moment> after, std::uint64_t horizon, std::uint64_t epoch);

  /// Settles `moment` and all before it.
  void settle(Moment moment);
  void settle_epochs(std::uint64_t last_epoch);
  [[nodiscard]] bool is_all_settled() const noexcept { return settled_count_ == moments_.size(); }
  void clear() noexcept;

  /// Those of `earlier` that do not come before `moment`.
  [[nodiscard]] std::vector<Moment> unordered(std::vector<Moment> earlier, Moment moment);

 private:
  static constexpr std::uint64_t unsettled = std::numeric_limits<std::uint64_t>::max();

  struct Vertex {
    std::vector<Moment> after;
    std::uint64_t horizon;
    std::uint64_t epoch;
    std::uint64_t settled_at = unsettled;
    std::uint64_t last_search = 0;  ///< To reach it.
  };

  std::vector<Vertex> moments_;
  std::vector<Moment> awaiting_sync_;
  std::size_t settled_count_ = 0;
  std::uint64_t settlements_ = 0;
  std::uint64_t searches_ = 0;
};

}  // namespace weft::detail
