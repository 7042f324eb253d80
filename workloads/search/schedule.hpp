#pragma once

#include "search/findings.hpp"

#include <weft/kernels/detail/search.hpp>

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

namespace weft::workloads::search {

/// Hands out a search's batches in order, takes their findings in any order, and releases those in order.
///
/// Findings that wait their turn are bounded by their hits rather than by their number, so workers can run far ahead
/// of a slow batch. When a batch overfills its buffer, those behind it are forgotten, and the search goes back to its
/// first dropped hit with smaller batches. A batch with no more points than the buffer has places cannot overfill it.
class Schedule {
 public:
  struct Sizing {
    std::uint64_t batch_work = 1;  ///< As `Plan::estimate_work` counts it.
    std::size_t buffer_hits = 1;
    std::size_t workers = 1;
  };

  struct Released {
    Batch batch;
    std::vector<std::uint64_t> hits;
  };

  Schedule(const kernels::search::Plan& plan, Range range, Sizing sizing);

  /// Empty if no points are left, or if too much waits to be written.
  [[nodiscard]] std::optional<Batch> next();
  /// Ignores a batch that was forgotten.
  void deposit(std::uint64_t batch_number, Findings findings);
  /// The oldest batch's hits, if they have come. They count as waiting until they are `written`.
  [[nodiscard]] std::optional<Released> release();
  void written(std::size_t hits) { waiting_hits_ -= hits; }

  /// Whether every hit has been released.
  [[nodiscard]] bool is_done() const { return !has_points() && entries_.empty(); }
  /// The estimated share of the work that lies before the oldest batch, from 0 to 1.
  [[nodiscard]] double share_done() const;

 private:
  struct Entry {
    Batch batch;
    std::optional<Findings> findings;
  };

  [[nodiscard]] bool has_points() const { return !regions_.empty() && position_ < regions_.back().end; }
  [[nodiscard]] std::size_t region_from(std::uint64_t point) const;
  void forget_after(std::uint64_t batch_number);

  Sizing sizing_;
  std::vector<Range> regions_;       ///< No batch reaches across the end of one, and no hit lies between them.
  std::vector<double> work_before_;  ///< Each region, and last the whole.
  std::uint64_t most_points_;
  std::uint64_t points_;        ///< Of the next batch: as many as the hits so far suggest.
  std::uint64_t position_ = 0;  ///< Where the newest batch ends.
  std::uint64_t batch_count_ = 0;
  std::deque<Entry> entries_;  ///< Handed out and not released, by number.
  std::size_t waiting_hits_ = 0;
};

}  // namespace weft::workloads::search
