#pragma once

#include <weft/kernels/detail/search_problem.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace weft::kernels::search {

enum class Method : std::uint8_t {
  pruned,      ///< Branch and bound.
  exhaustive,  ///< Tests every point.
};

/// What became of the hits offered to a buffer. They are stored in no order, and dropped once it is full; every hit
/// numbered below `first_dropped` is in it.
struct Tally {
  std::uint64_t offered = 0;
  std::uint64_t first_dropped = UINT64_MAX;
};

struct Tables;

/// A problem with what a method works out about it beforehand. Any number of threads may use one at once.
class Plan {
 public:
  /// The problem must have 1 to `most_points` points.
  Plan(const Problem& problem, Method method);
  ~Plan();

  [[nodiscard]] Method method() const noexcept { return method_; }

  /// Ascending, disjoint, non-empty parts of `range` that hold all its hits and can be searched side by side: about
  /// `wanted` of them, and fewer than twice that.
  [[nodiscard]] std::vector<Range> divide(Range range, std::size_t wanted) const;

  /// About how much there is to do in `range`: its points, or for a pruned plan the nodes of its tree, judged by
  /// `probes` random descents. The same on every call.
  [[nodiscard]] double estimate_work(Range range, unsigned probes) const;

  /// Offers the hits in `range` to the buffer, and stops early once one is dropped. Threads may share a buffer.
  /// A pruned search, whose length the range does not foretell, calls `check` now and then, which may end it by
  /// throwing.
  void find(Range range, std::span<std::uint64_t> hits, Tally& tally, const std::function<void()>& check = {}) const;
  /// Sets a byte for each point of the non-empty `range`: 1 for a hit, else 0. Only for an exhaustive plan.
  void flag(Range range, std::span<std::uint8_t> flags) const;

  /// What the CUDA kernels need a copy of.
  [[nodiscard]] std::span<const std::byte> tables() const noexcept;
  [[nodiscard]] static std::size_t table_bytes() noexcept;

  /// How many CUDA threads an exhaustive search of the non-empty `range` takes.
  [[nodiscard]] std::uint64_t tile_count(Range range) const;

 private:
  Method method_;
  std::unique_ptr<Tables> tables_;
};

}  // namespace weft::kernels::search
