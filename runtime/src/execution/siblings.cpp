#include "execution/siblings.hpp"

#include "execution/core.hpp"
#include "execution/launching.hpp"

#include <algorithm>

namespace weft::detail {
namespace {

WeakNode weak_of(const Launch& launch) noexcept {
  Node* node = Handles::node(launch);
  return node != nullptr ? node->weak() : WeakNode{};
}

}  // namespace

[[gnu::noinline]] Launch Siblings::add(Lane& lane, Blueprint blueprint) {
  // A timeout cuts only its own edges, and observers must see the user's graph.
  if (blueprint.has_timeout || lane.observers != nullptr) return add_launch(lane, blueprint);
  compare(blueprint.after, lane.is_in_task() ? lane.group() : *lane.core.graph.epochs.open());
  const Launch join = join_for(lane, blueprint);
  if (Handles::node(join) != nullptr) blueprint.after = {&join, 1};
  Launch launch = add_launch(lane, blueprint);
  ++count_;
  return launch;
}

void Siblings::compare(std::span<const Launch> after, const Group& group) {
  const GroupId id{group.epoch, group.node != nullptr ? group.node->weak().id : 0};
  if (id == group_ && std::ranges::equal(after, predecessors_, {}, &weak_of)) return;
  count_ = 0;
  join_ = {};
  group_ = id;
  predecessors_.resize(after.size());
  std::ranges::transform(after, predecessors_.begin(), &weak_of);
}

Launch Siblings::join_for(Lane& lane, const Blueprint& blueprint) {
  if (join_.node != nullptr) {
    const NodeLock lock(join_);
    return lock && join_.node->failure == nullptr ? Handles::share(*join_.node) : Launch();
  }
  if (count_ < tuning::siblings_before_joining) return {};
  static const std::string name = "join of shared predecessors";
  Launch join =
      add_launch(lane, {.kind = Kind::join, .name = name, .where = blueprint.where, .after = blueprint.after});
  join_ = weak_of(join);
  return join;
}

}  // namespace weft::detail
