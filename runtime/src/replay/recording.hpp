#pragma once

#include "execution/launching.hpp"
#include "graph/node_pool.hpp"
#include "replay/step.hpp"

#include <weft/detail/as_one.hpp>
#include <weft/graph.hpp>

#include <array>
#include <memory>
#include <mutex>
#include <vector>

namespace weft::detail {

/// What a Graph holds. A replay adds a node for each step, which borrows the step's closure and name and is lent room
/// for edges that do not fit in it, between three nodes of its own:
///
///   start --> the steps --> join --> finish (the handle) --> fence --> the next replay's start
///
/// The fence orders replays without passing a failure on. The nodes are reserved first, so that the steps can run while
/// later ones are added and yet no replay is ever half made. A GPU step needs more than a node, so the start is held
/// until the last of those is in.
class Recording : public std::enable_shared_from_this<Recording> {
 public:
  Recording(std::uint64_t core_id, std::vector<Step> steps);

  [[nodiscard]] Launch replay(Lane& lane, const LaunchOptions& options, std::source_location where);
  /// TaskSystem::replay_while, as a group whose tasks launch the rounds.
  [[nodiscard]] Launch replay_while(Lane& lane, std::function<bool()> condition, const LaunchOptions& options,
                                    std::source_location where);
  /// Device::replay_while.
  [[nodiscard]] Launch replay_on(Accelerator& gpu, Lane& lane, const int* keep_going, std::size_t most_rounds,
                                 const LaunchOptions& options, std::source_location where);
  /// Of all its steps.
  [[nodiscard]] Footprint footprint() const noexcept { return {reads_, writes_}; }
  [[nodiscard]] std::uint64_t core_id() const noexcept { return core_id_; }

 private:
  /// Room for the edges of one replay.
  struct EdgeRoom {
    std::unique_ptr<Edge[]> edges;
    EdgeRoom* next_unused = nullptr;
  };

  /// The finish node's closure, which keeps all that the other nodes borrow.
  struct GiveBack {
    std::shared_ptr<Recording> recording;
    void operator()(EdgeRoom* room) const noexcept;
  };
  using Loan = std::unique_ptr<EdgeRoom, GiveBack>;

  struct Rounds;

  /// Makes a launch with `add(after)` that comes after the earlier replays and before the later ones.
  template <class Add>
  [[nodiscard]] Launch in_turn(Lane& lane, const LaunchOptions& options, std::source_location where, Add add);
  /// One replay, after `after` alone. If it sets `error`, its launches are all skipped.
  [[nodiscard]] Launch add_round(Lane& lane, const std::string& name, std::span<const Launch> after,
                                 std::source_location where, std::exception_ptr& error);
  [[nodiscard]] std::shared_ptr<const DeviceGraph> device_loop(Accelerator& gpu, const int* keep_going,
                                                               std::size_t most_rounds);
  [[nodiscard]] Loan lend_room();
  /// Returns what a GPU step threw, if one did. The start has been aborted then.
  [[nodiscard]] std::exception_ptr add_steps(Lane& lane, Gate& start, Edge* edges) noexcept;

  const std::uint64_t core_id_;
  std::vector<Step> steps_;  ///< The last is the join.
  std::size_t edge_count_ = 0;
  std::size_t held_steps_ = 0;            ///< Those up to the last on a GPU.
  std::vector<std::size_t> last_needed_;  ///< For each step, its last successor.
  std::vector<Region> reads_;
  std::vector<Region> writes_;

  std::mutex replay_mutex_;
  Launch fence_;
  std::vector<Launch> launched_;
  std::vector<Launch> after_;
  NodeReserve nodes_;
  DeviceLoop last_loop_{};  ///< Making one takes as long as a hundred short rounds.
  std::shared_ptr<const DeviceGraph> last_loop_graph_;

  SpinLock rooms_lock_;
  std::vector<std::unique_ptr<EdgeRoom>> rooms_;  ///< Grows only when more replays are pending than ever before.
  EdgeRoom* unused_room_ = nullptr;
};

template <class Add>
Launch Recording::in_turn(Lane& lane, const LaunchOptions& options, std::source_location where, Add add) {
  const std::scoped_lock lock(replay_mutex_);
  Dependencies after = options.after;
  after.push_back(fence_);
  PreparedLaunch fence(lane, {.kind = Kind::fence, .name = options.name, .where = where}, 2);
  // With the last fence too, since a group that is cancelled does not wait for its predecessors.
  std::array<Launch, 2> before_fence{add(std::move(after)), fence_};
  fence_ = fence.add(before_fence);
  return std::move(before_fence.front());
}

/// The recording of `graph`, which `call` is about to replay on this lane. Throws if it cannot.
[[nodiscard]] std::shared_ptr<Recording> recording_to_replay(const Lane& lane, const Graph& graph, const char* call);

/// Device::replay_while.
[[nodiscard]] Launch replay_on_device(Accelerator& gpu, Core& core, const Graph& graph, const int* keep_going,
                                      std::size_t most_rounds, const LaunchOptions& options,
                                      std::source_location where);

}  // namespace weft::detail
