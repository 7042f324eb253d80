#include "replay/recording.hpp"

#include "core.hpp"
#include "device/device_queue.hpp"

#include <algorithm>
#include <stdexcept>

namespace weft::detail {
namespace {

/// A step with no predecessor depends on the start.
std::size_t edges_of(const Step& step) {
  const std::size_t predecessors = std::max<std::size_t>(step.after.size(), 1);
  return step.gpu != nullptr ? DeviceQueue::edges_for(predecessors) : predecessors;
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
  for (const Step& step : steps_) {
    edge_count_ += edges_of(step);
    most_predecessors = std::max(most_predecessors, step.after.size());
  }
  launched_.reserve(steps_.size());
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

Launch Recording::add_steps(Lane& lane, const Launch& start, Edge* edges) {
  for (const Step& step : steps_) {
    after_.clear();
    for (const std::size_t other : step.after) after_.push_back(launched_[other]);
    if (step.after.empty()) after_.push_back(start);
    const Blueprint blueprint{.count = step.count,
                              .closure = step.closure.borrow(),
                              .name = step.name,
                              .priority = step.priority,
                              .where = step.where,
                              .after = after_,
                              .reads = step.reads,
                              .writes = step.writes,
                              .lent_edges = edges};
    launched_.push_back(step.gpu != nullptr ? step.gpu->launch(lane, blueprint) : add_launch(lane, blueprint));
    edges += edges_of(step);
  }
  return launched_.back();
}

Launch Recording::replay(Lane& lane, const LaunchOptions& options, std::source_location where) {
  if (lane.core.id != core_id_) throw std::invalid_argument("this Graph was recorded on another TaskSystem");
  const auto add = [&](Kind kind, const Dependencies& after, Closure closure = {}) {
    return add_launch(lane, {.kind = kind, .closure = closure, .name = options.name, .where = where, .after = after});
  };

  const std::scoped_lock lock(replay_mutex_);
  Dependencies before_start = options.after;
  before_start.push_back(fence_);
  const Launch start = add(Kind::tasks, before_start);
  Loan loan = lend_room();
  Launch finish;
  try {
    const Launch join = add_steps(lane, start, loan->edges.get());
    auto keep = [kept = std::move(loan)](std::size_t) {};
    finish = add(Kind::tasks, {join}, stored<decltype(keep)>(keep));
  } catch (...) {
    // Out of memory, with nodes in the graph that borrow from this recording and its room. Both must stay as they are.
    static_cast<void>(new (std::nothrow) std::shared_ptr<Recording>(shared_from_this()));
    [[maybe_unused]] const EdgeRoom* in_use = loan.release();
    launched_.clear();
    const std::scoped_lock rooms(rooms_lock_);
    unused_room_ = nullptr;
    throw;
  }
  launched_.clear();
  after_.clear();
  fence_ = add(Kind::fence, {finish});
  return finish;
}

}  // namespace weft::detail
