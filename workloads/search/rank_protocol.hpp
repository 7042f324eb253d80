#pragma once

// How ranks share a search. Rank 0 alone reads the input, keeps the schedule and writes.
//
//   rank 0                                    each other rank
//   job: the problem and the version     ->   sets up its workers
//                                        <-   ready: how many lanes it has
//   batch, whenever a lane is free       ->
//                                        <-   report: that batch's findings
//   stop, at any time                    ->
//                                        <-   gone: its last message
//
// A rank that fails sends `failure` and then only awaits `stop`. So every job ends in order: rank 0 gives the one
// message and the exit status, and drops its unfinished file.

#include "search/ranks.hpp"
#include "search/searcher.hpp"

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <vector>

namespace weft::workloads::search {

/// Rank 0's side. Once another rank has failed, a call throws that failure, with the rank's number.
class OtherRanks {
 public:
  struct Report {
    std::uint64_t batch_number;
    Findings findings;
  };

  explicit OtherRanks(Ranks& ranks) : ranks_(ranks) {}
  OtherRanks(const OtherRanks&) = delete;
  OtherRanks& operator=(const OtherRanks&) = delete;
  /// Ends the job if `finish` has not.
  ~OtherRanks();

  [[nodiscard]] std::size_t count() const { return ranks_.placement().size - 1; }

  /// Returns when all are ready.
  void start(const Problem& problem, Version version);
  [[nodiscard]] bool have_room() const { return !free_lanes_.empty(); }
  void assign(const Batch& batch);
  [[nodiscard]] std::optional<Report> try_receive();
  /// Returns when all have gone.
  void finish();

 private:
  /// The first failure that comes meanwhile.
  std::optional<Message> stop_all();

  Ranks& ranks_;
  std::deque<int> free_lanes_;  ///< A rank for each.
  bool is_stopped_ = false;
};

/// The whole life of every other rank. Its failures go to rank 0.
void serve_rank_zero(Ranks& ranks, const std::function<std::vector<Worker>(Version)>& make_workers);

/// MPI's own waits spin, which would take a core from the search.
void pause_between_polls();

}  // namespace weft::workloads::search
