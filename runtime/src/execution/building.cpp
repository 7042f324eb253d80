#include "execution/building.hpp"

#include "execution/cancelling.hpp"
#include "execution/ending.hpp"
#include "graph/edges.hpp"

#include <algorithm>
#include <stdexcept>

namespace weft::detail {
namespace {

bool is_done(const Launch& launch) noexcept {
  const Node* node = Handles::node(launch);
  return node == nullptr || node->phase() == Phase::done;
}

/// Observers need an edge even to what is done.
bool needs_edge(const Lane& lane, const Launch& launch) noexcept {
  return lane.observers != nullptr ? Handles::node(launch) != nullptr : !is_done(launch);
}

/// Makes the group's node. The group has the one count that its build holds, and outside a task that thread's credit.
Launch open_group(Lane& lane, Blueprint& blueprint, bool is_observed) {
  const auto give_back = [&](Group* group) { lane.groups.give_back(*group); };
  std::unique_ptr<Group, decltype(give_back)> taken(&lane.groups.take(), give_back);
  blueprint.held = true;
  blueprint.inner = taken.get();
  Node& node = make_node(lane.core.graph.id, blueprint, 0);
  Group& group = *taken.release();
  group.node = &node;
  group.count.store(Group::closed | (lane.is_in_task() ? 1 : 1 + Credit::batch), relaxed);
  group.is_awaited = true;
  group.is_stopped.store(false, relaxed);
  group.is_timed = blueprint.has_timeout || (lane.is_in_task() && lane.group().is_timed);
  group.depth = lane.is_in_task() ? lane.group().depth + 1 : 1;
  Launch handle = add_made_node(lane, node, blueprint, is_observed);
  group.outer = node.group;
  group.epoch = group.outer->epoch;
  group.priority = node.priority;
  return handle;
}

/// Null unless the group must wait for something.
[[gnu::noinline]] std::unique_ptr<PreparedLaunch> prepare_start(Lane& lane, const Blueprint& group) {
  check_predecessors(lane, group);
  if (std::ranges::none_of(group.after, [&](const Launch& other) { return needs_edge(lane, other); })) return nullptr;
  return std::make_unique<PreparedLaunch>(lane, Blueprint{.name = group.name, .where = group.where},
                                          group.after.size());
}

[[gnu::cold, gnu::noinline]] void fail_build(Lane& lane, Node& group) noexcept {
  fail_node(group, *lane.core.graph.failures.make(std::current_exception(), &group));
  cancel_members(lane, group);
}

/// The thread is in a group's build for a scope, and then lets go of the group.
class BuildFrame {
 public:
  BuildFrame(Lane& lane, Group& group) noexcept
      : lane_(lane),
        group_(group),
        frame_(lane.frames.next()),
        is_outermost_(!lane.is_in_task()),
        was_busy_(lane.is_busy()) {
    frame_.loop.assign(nullptr, nullptr, 1, nullptr, group.node, group.priority, group.node->mode,
                       lane.frames.top().loop.depth);
    if (is_outermost_) {
      frame_.own_origin.start(nullptr, &group);
      lane.frames.dismiss_thieves();
      lane.credit.switch_to_new(group);
    } else {
      frame_.own_origin = *lane.frames.top().origin.get();
      frame_.own_origin.group = &group;
    }
    frame_.origin = &frame_.own_origin;
    lane.frames.push(frame_, 0);
  }
  BuildFrame(const BuildFrame&) = delete;
  BuildFrame& operator=(const BuildFrame&) = delete;

  ~BuildFrame() {
    frame_.builder = nullptr;
    lane_.frames.pop(frame_);
    if (is_outermost_ ? lane_.credit.leave_and_settle(group_) : lane_.credit.leave(group_)) end_drained(lane_, group_);
    if (!was_busy_) lane_.end_work();
  }

  void use(Builder& builder) noexcept { frame_.builder = &builder; }
  void call(const std::function<void(const Launch&)>& build, const Launch& handle) noexcept {
    try {
      build(handle);
    } catch (...) {
      fail_build(lane_, *Handles::node(handle));
    }
  }

 private:
  Lane& lane_;
  Group& group_;
  Frame& frame_;
  const bool is_outermost_;
  const bool was_busy_;
  const Inside inside_{lane_};
};

[[gnu::flatten, gnu::noinline]] Launch add_any_group(Lane& lane, const LaunchOptions& options,
                                                     std::source_location where,
                                                     const std::function<void(const Launch&)>& build, DataOrder* flow) {
  Blueprint blueprint = blueprint_of(Kind::group, 0, {}, options, where);
  Submission submission(lane, blueprint, options.timeout);
  const std::unique_ptr<PreparedLaunch> start = blueprint.after.empty() ? nullptr : prepare_start(lane, blueprint);
  Launch handle = open_group(lane, blueprint, lane.observers != nullptr);
  Group* group = blueprint.inner;
  {
    Builder builder{.order = flow != nullptr ? flow : submission.order()};
    BuildFrame frame(lane, *group);
    if (start) group->start = builder.start = start->add(blueprint.after);
    if (start || builder.order != nullptr) frame.use(builder);
    submission.arm(handle);
    frame.call(build, handle);
  }
  if (submission.is_recorded()) submission.record(handle);
  return handle;
}

}  // namespace

LaunchOptions with_footprint(const LaunchOptions& options, Footprint footprint) {
  LaunchOptions whole = options;
  whole.reads.insert(whole.reads.end(), footprint.reads.begin(), footprint.reads.end());
  whole.writes.insert(whole.writes.end(), footprint.writes.begin(), footprint.writes.end());
  return whole;
}

Submission::Submission(Lane& lane, Blueprint& blueprint, const std::optional<Timeout>& timeout)
    : lane_(lane),
      frame_(lane.frames.top()),
      builder_(frame_.builder),
      blueprint_(blueprint),
      timeout_(timeout.value_or(Timeout{})) {
  if (timeout) {
    if (lane.recorder != nullptr) throw std::logic_error("a timeout cannot be recorded: give it to the replay");
    lane.core.timers.prepare(*timeout);
    blueprint.has_timeout = true;
  }
  if (builder_ == nullptr) return;
  BorrowedLaunches& after = builder_->after;
  after.clear();
  if (builder_->order != nullptr) builder_->order->find_conflicts({blueprint.reads, blueprint.writes}, after);
  if (needs_edge(lane, builder_->start)) after.add(Handles::node(builder_->start));
  if (!after.all().empty()) {
    for (const Launch& launch : blueprint.after) after.add(Handles::node(launch));
    blueprint.after = after.all();
  }
  frame_.builder = nullptr;
}

Submission::~Submission() {
  if (builder_ != nullptr) frame_.builder = builder_;
}

void Submission::arm(const Launch& launch) noexcept {
  if (blueprint_.has_timeout) lane_.core.timers.arm(lane_, *Handles::node(launch), timeout_);
}

// The commonest call in a flow, with all that is known of it compiled in.
[[gnu::flatten, gnu::noinline]] Launch submit_in_build(Lane& lane, std::size_t count, Closure closure,
                                                       const LaunchOptions& options, std::source_location where) {
  Blueprint blueprint = blueprint_of(Kind::tasks, count, closure, options, where);
  blueprint.priority = Priority::normal;
  static constexpr std::optional<Timeout> no_timeout;
  Submission submission(lane, blueprint, no_timeout);
  blueprint.is_held_by_flow = submission.is_recorded();
  Launch launch =
      Siblings::is_wide(blueprint.after) ? lane.siblings.add(lane, blueprint) : add_unobserved_launch(lane, blueprint);
  if (blueprint.is_held_by_flow) submission.record(Handles::adopt(*Handles::node(launch)));
  return launch;
}

[[gnu::flatten]] Launch add_group(Lane& lane, const LaunchOptions& options, std::source_location where,
                                  const std::function<void(const Launch&)>& build, DataOrder* flow) {
  if (!lane.frames.has_room(2)) throw std::bad_alloc();
  if (flow != nullptr || !is_plain(lane, options) || options.after.begin() != options.after.end() ||
      lane.observers != nullptr) {
    return add_any_group(lane, options, where, build, flow);
  }
  Blueprint blueprint{.kind = Kind::group, .name = options.name, .priority = options.priority, .where = where};
  Launch handle = open_group(lane, blueprint, false);
  BuildFrame(lane, *blueprint.inner).call(build, handle);
  return handle;
}

Launch add_join(Lane& lane, Group& group, std::span<const Launch> after) {
  static const std::string name = "join in a flow";
  PreparedLaunch join(lane, {.kind = Kind::join, .name = name, .where = group.node->where}, after.size());
  Racy<Group*>& current = lane.frames.top().own_origin.group;
  Group* innermost = current;
  current = &group;
  Launch handle = join.add(after);
  current = innermost;
  return handle;
}

Launch as_one(Core& core, const LaunchOptions& options, Footprint footprint, std::source_location where,
              const std::function<Launch(const LaunchOptions&)>& make) {
  core.require_open();
  Lane& lane = core.lane();
  if (is_plain(lane, options)) return make(options);
  LaunchOptions inner = options;
  inner.timeout.reset();
  if (options.timeout) {
    // What `make` throws is the call's to throw, as it is with no timeout.
    std::exception_ptr error;
    inner.after = {};
    const auto build = [&](const Launch& /*group*/) {
      try {
        static_cast<void>(as_one(core, inner, footprint, where, make));
      } catch (...) {
        error = std::current_exception();
      }
    };
    Launch group = add_group(lane, with_footprint(options, footprint), where, std::cref(build), nullptr);
    if (error) std::rethrow_exception(error);
    return group;
  }
  const LaunchOptions whole = with_footprint(options, footprint);
  Blueprint blueprint = blueprint_of(Kind::tasks, 0, {}, whole, where);
  return submit(lane, blueprint, whole, [&](const Blueprint& ordered) {
    inner.after = ordered.after;
    return make(inner);
  });
}

}  // namespace weft::detail
