#pragma once

// The order that a program guarantees, as a graph of moments. Each comes after earlier ones, and never changes.
//
// Threads outside tasks may tell each other what they have waited for, by means that weft cannot see. So whatever any
// of them has waited for is *settled*: it comes before every launch made later, with no edge to say so.
//
// To tell whether one moment comes before another, a search goes from both ends in turn. Each moment's deepest
// predecessor is its parent in a forest, where ancestors are found in logarithmic time, so the forward search only has
// to reach the later moment's line of ancestors. Where it did is kept as a *witness*, which the next search tries
// first.

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

namespace weft::detail {

/// Moments are numbered from 1 as they are added.
using Moment = std::size_t;
inline constexpr Moment no_moment = 0;

class HappensBefore {
 public:
  HappensBefore() { clear(); }

  /// Stands for all that has been settled so far.
  [[nodiscard]] std::uint64_t horizon() const noexcept { return settlements_; }

  /// A moment of a launch of `epoch`, after `after` and after what was settled at `horizon`.
  [[nodiscard]] Moment add(std::vector<Moment> after, std::uint64_t horizon, std::uint64_t epoch);

  /// Settles `moment` and all before it.
  void settle(Moment moment);
  void settle_epochs(std::uint64_t last_epoch);
  [[nodiscard]] bool is_all_settled() const noexcept { return unsettled_count_ == 0; }
  void clear();

  /// Those of `earlier`, or of the moments that they join, that do not come before `moment`.
  [[nodiscard]] std::vector<Moment> unordered(std::span<const Moment> earlier, Moment moment);

  // As the Order of an AccessMap.
  using Token = Moment;
  [[nodiscard]] static bool is_over(Moment moment) noexcept { return moment == no_moment; }
  /// Stands for all of `moments`, and is no part of the order.
  [[nodiscard]] Moment join(std::span<const Moment> moments);

 private:
  static constexpr std::uint64_t unsettled = std::numeric_limits<std::uint64_t>::max();

  /// Says that a moment comes before any that is or follows `witness`, and has at least this horizon.
  struct Proof {
    Moment witness = no_moment;
    std::uint64_t horizon = 0;
  };

  struct Vertex {
    std::vector<Moment> after{};
    std::vector<Moment> before{};
    std::uint64_t horizon = 0;
    std::uint64_t epoch = 0;
    std::uint64_t settled_at = unsettled;
    Moment parent = no_moment;
    Moment jump = no_moment;  ///< An ancestor, such that any is a logarithmic number of jumps and parents away.
    std::size_t depth = 0;
    std::uint64_t last_search = 0;  ///< To reach it. Odd from the earlier end, and even from the later.
    std::uint64_t last_query = 0;   ///< To find it unordered.
    std::optional<Proof> proof{};   ///< The last that was found.
    bool is_join = false;
  };

  /// A search in breadth, one edge at a time.
  class Front;

  [[nodiscard]] bool is_ancestor(Moment earlier, Moment later) const noexcept;
  /// The moment where a path from `earlier` meets the ancestors of `later`, if there is such a path.
  [[nodiscard]] Moment search(Moment earlier, Moment later);
  [[nodiscard]] std::optional<Proof> renew_proof(Moment earlier, Moment later);
  [[nodiscard]] std::optional<Proof> prove(Moment earlier, Moment later);

  std::vector<Vertex> moments_;  ///< The first is the root of the forest.
  std::vector<Moment> awaiting_sync_;
  std::size_t unsettled_count_ = 0;
  std::uint64_t settlements_ = 0;
  std::uint64_t searches_ = 0;
  std::uint64_t queries_ = 0;
};

}  // namespace weft::detail
