#pragma once

// How ranks share a search. Rank 0 alone reads the input, keeps the schedule and writes. To its schedule another rank
// is one more worker, whose search of a batch is a message there and one back.
//
//   rank 0                                    each other rank
//   the problem and the version          ->   sets up its workers
//                                        <-   how many lanes it has
//   on each lane: a batch                ->
//                                        <-   its findings
//   on each lane, last: an empty batch   ->

#include "search/searcher.hpp"
#include "support/ranks.hpp"

#include <functional>
#include <span>
#include <vector>

namespace weft::workloads::search {

/// Rank 0's side.
class OtherRanks {
 public:
  /// Returns when all are ready.
  OtherRanks(Ranks& ranks, const Problem& problem, Version version);

  [[nodiscard]] std::span<const Worker> workers() const noexcept { return workers_; }
  /// Tells them that there are no more batches.
  void dismiss();

 private:
  Ranks& ranks_;
  std::vector<Worker> workers_;  ///< From rank 1 on.
};

/// Another rank's side. Returns when it is dismissed, or throws its first failure.
void serve_rank_zero(Ranks& ranks, const std::function<std::vector<Worker>(Version)>& make_workers);

}  // namespace weft::workloads::search
