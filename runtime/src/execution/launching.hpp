#pragma once

// Adding launches to the graph.

#include "execution/lane.hpp"
#include "graph/blueprint.hpp"

namespace weft::detail {

/// Adds a launch to the graph, or to the lane's recording. If this throws, nothing was added.
[[nodiscard]] Launch add_launch(Lane& lane, const Blueprint& blueprint);
/// The same, on a lane that has no recorder and no observers.
[[nodiscard]] Launch add_unobserved_launch(Lane& lane, const Blueprint& blueprint);

/// The same for a node from `make_node`.
[[nodiscard]] Launch add_made_node(Lane& lane, Node& node, const Blueprint& blueprint, bool is_observed) noexcept;

/// `add_launch` in two steps, for a call that makes several launches: all that can throw, and later the rest.
class PreparedLaunch {
 public:
  /// It will have up to `edges` predecessors.
  PreparedLaunch(Lane& lane, const Blueprint& blueprint, std::size_t edges);
  PreparedLaunch(const PreparedLaunch&) = delete;
  PreparedLaunch& operator=(const PreparedLaunch&) = delete;
  ~PreparedLaunch();

  [[nodiscard]] Launch add(std::span<const Launch> after) noexcept;

 private:
  Lane& lane_;
  Blueprint blueprint_;
  Node* node_;
};

/// A running node that stands for a `run` or `join` before the observers. It has one reference.
[[nodiscard]] Node& add_observed_node(Lane& lane, const Blueprint& blueprint);

/// Counts one launch in the group that the thread is in, or else in the open epoch.
[[nodiscard]] Group& enter_group(Lane& lane) noexcept;

/// The node of a handle, which is null for an empty one. Throws if it belongs to another TaskSystem.
[[nodiscard]] Node* own_node(const Core& core, const Launch& launch);

/// Throws what `add_launch` would for the blueprint's predecessors.
void check_predecessors(const Lane& lane, const Blueprint& blueprint);

/// Throws `std::logic_error` if the lane is recording, since `call` would act at once, and only once.
void refuse_while_recording(const Lane& lane, const char* call);

/// A launch with no tasks, for a call that makes several to put them behind. Unless it is opened before its scope ends,
/// they are all skipped and nothing reports it: the call has thrown, and has then made no work.
class Gate {
 public:
  Gate(Lane& lane, Blueprint blueprint);
  Gate(const Gate&) = delete;
  Gate& operator=(const Gate&) = delete;
  ~Gate() { abort(); }

  [[nodiscard]] const Launch& launch() const noexcept { return launch_; }
  /// Only the first of these counts.
  void open() noexcept;
  void abort() noexcept;

 private:
  Lane& lane_;
  Launch launch_;
  bool is_held_;
};

}  // namespace weft::detail
