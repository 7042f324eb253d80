// A GPU step joins the groups of its GPU predecessors when that makes nothing start later: they all wait for the same
// steps outside, and it waits for no others. Those steps come before every member, so groups cannot form a cycle, and a
// group can stand where its first member stood.

#include "replay/step.hpp"

#include <algorithm>
#include <numeric>

namespace weft::detail {
namespace {

/// Disjoint sets of steps, each known by its first member, whose `after` is what the whole group waits for.
class Groups {
 public:
  explicit Groups(const std::vector<Step>& steps) : steps_(steps), first_(steps.size()) {
    std::iota(first_.begin(), first_.end(), std::size_t{0});
    for (std::size_t step = 0; step < steps.size(); ++step) {
      if (steps[step].gpu != nullptr) try_to_join(step);
    }
  }

  [[nodiscard]] std::size_t first_of(std::size_t step) {
    while (first_[step] != step) step = first_[step] = first_[first_[step]];
    return step;
  }

 private:
  void try_to_join(std::size_t step) {
    const std::vector<std::size_t>& after = steps_[step].after;
    const auto on_same_gpu = [&](std::size_t other) { return steps_[other].gpu == steps_[step].gpu; };
    const auto latest = std::find_if(after.rbegin(), after.rend(), on_same_gpu);
    if (latest == after.rend()) return;
    const std::vector<std::size_t>& outside = steps_[first_of(*latest)].after;
    const auto is_outside = [&](std::size_t other) { return std::ranges::binary_search(outside, other); };
    const auto fits = [&](std::size_t other) {
      return is_outside(other) || (on_same_gpu(other) && steps_[first_of(other)].after == outside);
    };
    if (!std::ranges::all_of(after, fits)) return;
    for (const std::size_t other : after) {
      if (is_outside(other)) continue;
      const std::size_t theirs = first_of(other);
      const std::size_t ours = first_of(step);
      first_[std::max(theirs, ours)] = std::min(theirs, ours);
    }
  }

  const std::vector<Step>& steps_;
  std::vector<std::size_t> first_;
};

/// Turns the first of `members` into the step for all of them.
void capture(std::vector<Step>& steps, const std::vector<std::size_t>& members) {
  std::vector<Accelerator::Captured> captured;
  std::vector<KeptClosure> closures;  // They may own the memory that the graph uses.
  for (const std::size_t member : members) {
    const Step& step = steps[member];
    auto& entry = captured.emplace_back(Accelerator::Captured{
        .description = describe(step.name, step.where, Kind::device), .callback = step.closure.borrow()});
    for (const std::size_t other : step.after) {
      const auto found = std::ranges::lower_bound(members, other);
      if (*found == other) entry.after.push_back(static_cast<std::size_t>(found - members.begin()));
    }
    closures.push_back(step.closure);
  }
  Step& first = steps[members.front()];
  first.graph = first.gpu->capture(captured);
  auto launch = [closures = std::move(closures), graph = first.graph](std::size_t) {
    graph->enqueue(current_stream());
  };
  first.closure = KeptClosure(stored<decltype(launch)>(launch));
  for (const std::size_t member : std::span(members).subspan(1)) {
    const Step& step = steps[member];
    first.priority = std::min(first.priority, step.priority);
    first.reads.insert(first.reads.end(), step.reads.begin(), step.reads.end());
    first.writes.insert(first.writes.end(), step.writes.begin(), step.writes.end());
  }
  if (members.size() > 1) first.name += " and " + std::to_string(members.size() - 1) + " more";
}

}  // namespace

std::vector<Step> fuse_gpu_steps(std::vector<Step> steps) {
  std::vector<std::size_t> group_of(steps.size());
  std::vector<std::vector<std::size_t>> members;
  Groups groups(steps);
  for (std::size_t step = 0; step < steps.size(); ++step) {
    const std::size_t first = groups.first_of(step);
    group_of[step] = first == step ? members.size() : group_of[first];
    if (first == step) members.emplace_back();
    members[group_of[step]].push_back(step);
  }

  std::vector<Step> fused;
  for (const std::vector<std::size_t>& group : members) {
    if (steps[group.front()].gpu != nullptr) capture(steps, group);
    Step& step = fused.emplace_back(std::move(steps[group.front()]));
    for (std::size_t& other : step.after) other = group_of[other];
    std::ranges::sort(step.after);
    step.after.erase(std::unique(step.after.begin(), step.after.end()), step.after.end());
  }
  return fused;
}

}  // namespace weft::detail
