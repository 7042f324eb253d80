#include <weft/task_system.hpp>

#include "execution/blocking.hpp"
#include "execution/ending.hpp"
#include "execution/launching.hpp"
#include "execution/sync.hpp"
#include "execution/wait.hpp"
#include "replay/recorder.hpp"
#include "replay/recording.hpp"
#include "system.hpp"

#include <stdexcept>

namespace weft {
namespace {

using detail::Blueprint;
using detail::Handles;
using detail::Kind;
using detail::System;

Blueprint blueprint(Kind kind, std::size_t count, detail::Closure closure, const LaunchOptions& options,
                    std::source_location where) {
  return {.kind = kind,
          .count = count,
          .closure = closure,
          .name = options.name,
          .priority = options.priority,
          .where = where,
          .after = {options.after.begin(), options.after.end()},
          .reads = options.reads,
          .writes = options.writes,
          .held = kind == Kind::event};
}

/// The lane, for a call that cannot be recorded.
detail::Lane& live(detail::Lane& lane, const char* call) {
  if (lane.recorder != nullptr) detail::refuse_while_recording(lane, call);
  return lane;
}

/// Waiting first keeps a run's tasks on its thread, and their closure safe if the wait throws.
[[gnu::noinline]] void wait_for_predecessors(detail::Lane& lane, const LaunchOptions& options,
                                             std::source_location where) {
  const Launch predecessors = detail::add_launch(lane, blueprint(Kind::tasks, 0, {}, options, where));
  detail::wait_for(lane, *Handles::node(predecessors));
}

}  // namespace

const LaunchOptions detail::no_options{};

TaskSystem::TaskSystem(const Options& options) : core_(System::open(options)) {}

TaskSystem::~TaskSystem() { System::of(*core_).close(); }

void TaskSystem::run_closure(std::size_t count, detail::Closure closure, const LaunchOptions& options,
                             std::source_location where) {
  detail::Lane& lane = live(core_->lane(), "run");
  if (options.after.begin() != options.after.end()) wait_for_predecessors(lane, options, where);
  if (count != 0) detail::run_blocking(lane, count, closure, options, where);
}

Launch TaskSystem::launch_closure(std::size_t count, detail::Closure closure, const LaunchOptions& options,
                                  std::source_location where) {
  return detail::add_launch(core_->lane(), blueprint(Kind::tasks, count, closure, options, where));
}

Event TaskSystem::event(const LaunchOptions& options, std::source_location where) {
  return Handles::event(detail::add_launch(live(core_->lane(), "event"), blueprint(Kind::event, 0, {}, options, where)),
                        core_);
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
  if (detail::Node* node = detail::own_node(*core_, target)) detail::cancel_node(lane, *node);
}

Graph TaskSystem::record(const std::function<void()>& build) {
  detail::Recorder recorder(core_->lane());
  build();
  Graph graph;
  Handles::recording(graph) = std::make_shared<detail::Recording>(core_->graph.id, recorder.take_steps());
  return graph;
}

Launch TaskSystem::replay(const Graph& graph, const LaunchOptions& options, std::source_location where) {
  // A copy, because the caller's handle may be gone as soon as the replay has ended.
  const std::shared_ptr<detail::Recording> recording = Handles::recording(graph);
  if (!recording) throw std::invalid_argument("this Graph is empty: TaskSystem::record makes one");
  return recording->replay(live(core_->lane(), "replay"), options, where);
}

std::string TaskSystem::report() {
  core_->require_own_process();
  return System::of(*core_).reporter.report();
}

std::size_t TaskSystem::missing_edges() const { return System::of(*core_).missing_edges.load(); }

Variant TaskSystem::variant() const noexcept { return core_->settings.variant; }

std::size_t TaskSystem::threads() const noexcept { return core_->settings.threads; }

}  // namespace weft
