#pragma once

// A copy of what is pending in a TaskSystem and of what its threads are doing. It is taken while they run, one node at
// a time, so it is exact only for the part that stands still.

#include "diagnosis/thread_state.hpp"

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace weft::detail {

/// Launches are known by their place in `Snapshot::launches`.
using Place = std::uint32_t;
inline constexpr Place nowhere = ~Place{0};

/// Edges in one direction.
class Adjacency {
 public:
  Adjacency() = default;
  Adjacency(std::vector<std::pair<Place, Place>> edges, std::size_t launches);

  [[nodiscard]] std::span<const Place> of(Place from) const noexcept {
    return std::span(targets_).subspan(starts_[from], starts_[from + 1] - starts_[from]);
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<Place> targets_;
};

struct Snapshot {
  enum class Standing : std::uint8_t { waiting, unset, ready, running, needs_stream, on_device, in_transit };

  /// The two nodes of a GPU launch are one of these.
  struct Pending {
    std::uint64_t id;
    std::uint64_t epoch;  ///< `no_epoch` for an event.
    std::size_t count;
    std::uint32_t label;
    Standing standing;
    bool has_unclaimed_tasks = false;  ///< It is running, and another thread could join in.
    bool runs_alone = false;           ///< It is running, and one thread must do all its tasks.
    bool is_group = false;
    bool is_patient = false;  ///< An unset event or a receive, with a timeout.
  };

  explicit Snapshot(Core& core);

  [[nodiscard]] Place place_of(std::uint64_t id) const noexcept;
  /// Of the innermost group around a launch.
  [[nodiscard]] Place group_of(Place place) const noexcept;
  [[nodiscard]] const std::string& label(Place place) const noexcept { return labels[launches[place].label]; }

  std::vector<Pending> launches;  ///< By rising id.
  std::vector<std::string> labels;
  std::map<std::uint64_t, std::string> whereabouts;  ///< Of GPU launches and messages, by id.
  /// A launch needs its predecessors or members, and whatever its tasks are waiting for.
  Adjacency needs;
  Adjacency needed_by;
  std::vector<ThreadState> threads;

 private:
  void note_loops();

  std::vector<std::pair<std::uint64_t, std::uint64_t>> merged_;  ///< From enqueue nodes to device nodes, sorted.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> groups_;  ///< From members to groups, sorted.
};

using Standing = Snapshot::Standing;

}  // namespace weft::detail
