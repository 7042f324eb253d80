#include <weft/task_system.hpp>

#include "execution/blocking.hpp"
#include "execution/building.hpp"
#include "execution/cancelling.hpp"
#include "execution/sync.hpp"
#include "execution/wait.hpp"
#include "flow/flow.hpp"
#include "replay/recorder.hpp"
#include "replay/recording.hpp"
#include "system.hpp"

#include <stdexcept>

namespace weft {
namespace {

using detail::Blueprint;
using detail::Handles;
using detail::Kind;
using detail::Siblings;
using detail::System;

[[gnu::noinline]] Launch add(detail::Lane& lane, Kind kind, std::size_t count, detail::Closure closure,
                             const LaunchOptions& options, std::source_location where) {
  Blueprint blueprint = detail::blueprint_of(kind, count, closure, options, where);
  return detail::submit(lane, blueprint, options, [&](const Blueprint& final) {
    return kind == Kind::tasks && Siblings::is_wide(final.after) ? lane.siblings.add(lane, final)
                                                                 : add_launch(lane, final);
  });
}

/// The lane, for a call that cannot be recorded.
detail::Lane& live(detail::Lane& lane, const char* call) {
  if (lane.recorder != nullptr) detail::refuse_while_recording(lane, call);
  return lane;
}

/// Waiting first keeps a run's tasks on its thread, and their closure safe if the wait throws.
[[gnu::noinline]] void run_when_ready(detail::Lane& lane, std::size_t count, detail::Closure closure,
                                      const LaunchOptions& options, std::source_location where) {
  detail::wait_for(lane, *Handles::node(add(lane, Kind::tasks, 0, {}, options, where)));
  const detail::Unheld unheld(lane);
  if (count != 0) detail::run_blocking(lane, count, closure, options, where);
}

/// A timeout needs something to cancel, so the run gets a group of its own.
[[gnu::noinline]] void run_in_group(detail::Lane& lane, std::size_t count, detail::Closure closure,
                                    const LaunchOptions& options, std::source_location where) {
  LaunchOptions inner = options;
  inner.after = {};
  inner.timeout.reset();
  const auto build = [&](const Launch& /*group*/) { run_when_ready(lane, count, closure, inner, where); };
  detail::wait_for(lane, *Handles::node(detail::add_group(lane, options, where, std::cref(build), nullptr)));
}

}  // namespace

const LaunchOptions detail::no_options{};

detail::Core& detail::core_of(TaskSystem& tasks) noexcept { return *Handles::core(tasks); }

TaskSystem::TaskSystem(const Options& options) : core_(System::open(options)) {}

TaskSystem::~TaskSystem() { System::of(*core_).close(); }

void TaskSystem::run_closure(std::size_t count, detail::Closure closure, const LaunchOptions& options,
                             std::source_location where) {
  detail::Lane& lane = live(core_->lane(), "run");
  if (options.timeout) return run_in_group(lane, count, closure, options, where);
  if (options.after.begin() != options.after.end() || !is_plain(lane, options) || lane.hold != detail::Hold::none) {
    return run_when_ready(lane, count, closure, options, where);
  }
  if (count != 0) detail::run_blocking(lane, count, closure, options, where);
}

// The commonest call, with all that is known of it compiled in.
[[gnu::flatten]] Launch TaskSystem::launch_closure(std::size_t count, detail::Closure closure,
                                                   const LaunchOptions& options, std::source_location where) {
  detail::Lane& lane = core_->lane();
  if (lane.recorder == nullptr && lane.observers == nullptr && !options.timeout && options.priority == Priority::normal)
      [[likely]] {
    if (lane.frames.top().builder != nullptr) return submit_in_build(lane, count, closure, options, where);
    const auto add_after = [&](std::span<const Launch> after) {
      return add_unobserved_launch(
          lane, {.count = count, .closure = closure, .name = options.name, .where = where, .after = after});
    };
    // One predecessor is the commonest number, and gets a copy of the path that has no loops.
    if (const Launch* only = Handles::only(options.after)) return add_after({only, 1});
    if (!Siblings::is_wide(options.after)) return add_after(options.after);
  }
  return add(lane, Kind::tasks, count, closure, options, where);
}

Launch TaskSystem::make_group(const std::function<void(const Launch&)>& build, bool is_flow,
                              const LaunchOptions& options, std::source_location where) {
  detail::Lane& lane = live(core_->lane(), is_flow ? "flow" : "group");
  return is_flow ? detail::add_flow(lane, options, where, build) : add_group(lane, options, where, build, nullptr);
}

Launch TaskSystem::ended(const Launch& launch, const LaunchOptions& options, std::source_location where) {
  detail::Lane& lane = live(core_->lane(), "ended");
  Blueprint blueprint = detail::blueprint_of(Kind::ended, 0, {}, options, where);
  blueprint.after = {&launch, 1};
  const bool is_alone = options.after.begin() == options.after.end() && !options.timeout && options.reads.empty() &&
                        options.writes.empty();
  if (is_alone) return add_launch(lane, blueprint);
  // The failures of its other predecessors are passed on as usual.
  return detail::as_one(*core_, options, {}, where, [&](LaunchOptions own) {
    own.after.push_back(add_launch(lane, blueprint));
    return add_launch(lane, detail::blueprint_of(Kind::tasks, 0, {}, own, where));
  });
}

void TaskSystem::require_live(const char* call) { live(core_->lane(), call); }

Event TaskSystem::event(const LaunchOptions& options, std::source_location where) {
  return Handles::event(add(live(core_->lane(), "event"), Kind::event, 0, {}, options, where), core_);
}

void TaskSystem::wait(const Launch& launch) {
  detail::Lane& lane = live(core_->lane_without_fail(), "wait");
  // A copy, because a task that this wait runs may assign to the caller's handle.
  const Launch target = launch;  // NOLINT(performance-unnecessary-copy-initialization)
  if (detail::Node* node = detail::own_node(*core_, target)) detail::wait_for(lane, *node);
}

void TaskSystem::sync() { detail::sync_all(live(core_->lane_without_fail(), "sync")); }

void TaskSystem::cancel(const Launch& launch) {
  detail::Lane& lane = live(core_->lane_without_fail(), "cancel");
  const Launch target = launch;  // NOLINT(performance-unnecessary-copy-initialization): its closure may own `launch`.
  const detail::Busy busy(lane);
  if (detail::Node* node = detail::own_node(*core_, target)) detail::cancel_launch(lane, *node);
}

Graph TaskSystem::record(const std::function<void()>& build) {
  detail::Recorder recorder(core_->lane());
  build();
  Graph graph;
  Handles::recording(graph) = std::make_shared<detail::Recording>(core_->graph.id, recorder.take_steps());
  return graph;
}

Launch TaskSystem::replay(const Graph& graph, const LaunchOptions& options, std::source_location where) {
  detail::Lane& lane = core_->lane();
  const std::shared_ptr<detail::Recording> recording = recording_to_replay(lane, graph, "replay");
  const auto make = [&](const LaunchOptions& final) { return recording->replay(lane, final, where); };
  return detail::as_one(*core_, options, recording->footprint(), where, std::cref(make));
}

Launch TaskSystem::replay_while(const Graph& graph, std::function<bool()> condition, const LaunchOptions& options,
                                std::source_location where) {
  detail::Lane& lane = core_->lane();
  const std::shared_ptr<detail::Recording> recording = recording_to_replay(lane, graph, "replay_while");
  if (!condition) throw std::invalid_argument("replay_while needs a condition, and got an empty function");
  const auto make = [&](const LaunchOptions& final) {
    return recording->replay_while(lane, std::move(condition), final, where);
  };
  return detail::as_one(*core_, options, recording->footprint(), where, std::cref(make));
}

std::string TaskSystem::report() {
  core_->require_own_process();
  return System::of(*core_).reporter.report();
}

std::size_t TaskSystem::missing_edges() const { return System::of(*core_).missing_edges.load(); }

Options TaskSystem::options() const { return core_->settings.as_options(); }

Variant TaskSystem::variant() const noexcept { return core_->settings.variant; }

std::size_t TaskSystem::threads() const noexcept { return core_->settings.threads; }

}  // namespace weft
