#include "replay/recording.hpp"

#include "execution/core.hpp"

#include <algorithm>
#include <stdexcept>

namespace weft::detail {
namespace {

/// A step with no predecessor depends on the start.
std::size_t edges_of(const Step& step) {
  const std::size_t predecessors = std::max<std::size_t>(step.after.size(), 1);
  return step.gpu != nullptr ? step.gpu->edges_for(predecessors) : predecessors;
}

}  // namespace

Recording::Recording(std::uint64_t core_id, std::vector<Step> steps)
    : core_id_(core_id), steps_(fuse_gpu_steps(std::move(steps))) {
  std::vector<bool> has_successor(steps_.size());
  for (const Step& step : steps_) {
    for (const std::size_t other : step.after) has_successor[other] = true;
  }
  Step join;
  join.name = "end of the recorded graph";
  for (std::size_t step = 0; step < steps_.size(); ++step) {
    if (!has_successor[step]) join.after.push_back(step);
  }
  if (!steps_.empty()) join.where = steps_.back().where;
  steps_.push_back(std::move(join));

  std::size_t most_predecessors = 1;
  last_needed_.resize(steps_.size());
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    const Step& step = steps_[index];
    for (const std::size_t other : step.after) last_needed_[other] = index;
    if (step.gpu != nullptr) held_steps_ = index + 1;
    reads_.insert(reads_.end(), step.reads.begin(), step.reads.end());
    writes_.insert(writes_.end(), step.writes.begin(), step.writes.end());
    edge_count_ += edges_of(step);
    most_predecessors = std::max(most_predecessors, step.after.size());
  }
  launched_.resize(steps_.size());
  after_.reserve(most_predecessors);
}

void Recording::GiveBack::operator()(EdgeRoom* room) const noexcept {
  const std::scoped_lock lock(recording->rooms_lock_);
  room->next_unused = std::exchange(recording->unused_room_, room);
}

Recording::Loan Recording::lend_room() {
  {
    const std::scoped_lock lock(rooms_lock_);
    if (unused_room_ != nullptr) return {std::exchange(unused_room_, unused_room_->next_unused), {shared_from_this()}};
  }
  rooms_.push_back(std::make_unique<EdgeRoom>(EdgeRoom{std::make_unique<Edge[]>(edge_count_)}));
  return {rooms_.back().get(), {shared_from_this()}};
}

std::exception_ptr Recording::add_steps(Lane& lane, Gate& start, Edge* edges) noexcept {
  std::exception_ptr error;
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    const Step& step = steps_[index];
    if (index == held_steps_) start.open();
    // The handles are moved here and back, which spares their reference counts.
    for (const std::size_t other : step.after) after_.push_back(std::move(launched_[other]));
    Blueprint blueprint{.count = step.count,
                        .closure = step.closure.borrow(),
                        .name = step.name,
                        .priority = step.priority,
                        .where = step.where,
                        .after = step.after.empty() ? std::span(&start.launch(), 1) : after_,
                        .reads = step.reads,
                        .writes = step.writes,
                        .lent_edges = std::exchange(edges, edges + edges_of(step))};
    try {
      if (step.gpu != nullptr && !error) launched_[index] = step.gpu->launch(lane, blueprint);
    } catch (...) {
      error = std::current_exception();
      start.abort();
    }
    if (step.gpu == nullptr || error) {
      blueprint.reserved = &nodes_.take();
      launched_[index] = add_launch(lane, blueprint);
    }
    for (std::size_t edge = 0; edge < after_.size(); ++edge) {
      if (last_needed_[step.after[edge]] != index) launched_[step.after[edge]] = std::move(after_[edge]);
    }
    after_.clear();
  }
  return error;
}

Launch Recording::add_round(Lane& lane, const std::string& name, std::span<const Launch> after,
                            std::source_location where, std::exception_ptr& error) {
  Loan loan = lend_room();
  Edge* edges = loan->edges.get();
  auto keep = [kept = std::move(loan)](std::size_t) {};
  PreparedLaunch finish(lane, {.closure = stored<decltype(keep)>(keep), .name = name, .where = where}, 1);
  nodes_.fill(steps_.size());
  Gate start(lane, {.name = name, .where = where, .after = after});

  error = add_steps(lane, start, edges);
  nodes_.clear();
  const Launch join = std::move(launched_.back());
  return finish.add({&join, 1});
}

Launch Recording::replay(Lane& lane, const LaunchOptions& options, std::source_location where) {
  std::exception_ptr error;
  Launch handle = in_turn(lane, options, where, [&](const Dependencies& after) {
    return add_round(lane, options.name, after, where, error);
  });
  if (error) std::rethrow_exception(error);
  return handle;
}

std::shared_ptr<Recording> recording_to_replay(const Lane& lane, const Graph& graph, const char* call) {
  // A copy, because the caller's handle may be gone as soon as the replay has ended.
  std::shared_ptr<Recording> recording = Handles::recording(graph);
  if (!recording) throw std::invalid_argument("this Graph is empty: TaskSystem::record makes one");
  refuse_while_recording(lane, call);
  if (recording->core_id() != lane.core.graph.id)
    throw std::invalid_argument("this Graph was recorded on another TaskSystem");
  return recording;
}

}  // namespace weft::detail
