#include <weft/task_system.hpp>

#include "core.hpp"
#include "graph/ending.hpp"
#include "graph/launching.hpp"
#include "graph/running.hpp"
#include "replay/recorder.hpp"
#include "replay/recording.hpp"
#include "waiting/sync.hpp"
#include "waiting/wait.hpp"

#include <stdexcept>

namespace weft {
namespace {

using detail::Blueprint;
using detail::Handles;
using detail::Kind;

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

/// The caller's lane, for a call that cannot be recorded.
detail::Lane& live_lane(detail::Core& core, const char* call) {
  detail::Lane& lane = core.lane();
  if (lane.recorder != nullptr) detail::refuse_while_recording(lane, call);
  return lane;
}

/// Keeps a Core that cannot be closed from being destroyed under its threads.
void abandon(std::shared_ptr<detail::Core> core) {
  struct Abandoned {
    std::shared_ptr<detail::Core> core;
    Abandoned* next;
  };
  static constinit std::atomic<Abandoned*> abandoned{nullptr};
  auto* entry = new Abandoned{std::move(core), nullptr};
  entry->next = abandoned.exchange(entry);
}

}  // namespace

const LaunchOptions detail::no_options{};

TaskSystem::TaskSystem(const Options& options) : core_(detail::Core::open(options)) {}

TaskSystem::~TaskSystem() {
  // The watchdog's thread is here when a stall callback has called exit(), and the work would never finish.
  if (core_->is_inherited() || core_->watchdog.is_this_thread()) {
    abandon(core_);
  } else if (detail::Lane& lane = core_->lane(); lane.frame != nullptr) {
    core_->log.write(LogLevel::error, "the TaskSystem is being destroyed by a task of its own " +
                                          describe(lane.frame->node) + ", so its work is not waited for");
    abandon(core_);
  } else {
    core_->close(lane);
  }
}

void TaskSystem::run_closure(std::size_t count, detail::Closure closure, const LaunchOptions& options,
                             std::source_location where) {
  detail::Lane& lane = live_lane(*core_, "run");
  if (options.after.begin() != options.after.end()) {
    // Waiting first keeps the tasks on this thread, and their closure safe if the wait throws.
    wait(detail::add_launch(lane, blueprint(Kind::tasks, 0, {}, options, where)));
  }
  if (count != 0) detail::run_blocking(lane, blueprint(Kind::blocking, count, closure, options, where));
}

Launch TaskSystem::launch_closure(std::size_t count, detail::Closure closure, const LaunchOptions& options,
                                  std::source_location where) {
  return detail::add_launch(core_->lane(), blueprint(Kind::tasks, count, closure, options, where));
}

Event TaskSystem::event(const LaunchOptions& options, std::source_location where) {
  return Handles::event(detail::add_launch(live_lane(*core_, "event"), blueprint(Kind::event, 0, {}, options, where)),
                        core_);
}

void TaskSystem::wait(const Launch& launch) {
  detail::Lane& lane = live_lane(*core_, "wait");
  // A copy, because a task that this wait runs may assign to the caller's handle.
  const Launch target = launch;  // NOLINT(performance-unnecessary-copy-initialization)
  if (detail::Node* node = detail::own_node(*core_, target)) detail::wait_for(lane, *node);
}

void TaskSystem::sync() { detail::sync_all(live_lane(*core_, "sync")); }

void TaskSystem::cancel(const Launch& launch) {
  detail::Lane& lane = live_lane(*core_, "cancel");
  const Launch target = launch;  // NOLINT(performance-unnecessary-copy-initialization): its closure may own `launch`.
  if (detail::Node* node = detail::own_node(*core_, target)) detail::cancel_node(lane, *node);
}

Graph TaskSystem::record(const std::function<void()>& build) {
  detail::Recorder recorder(core_->lane());
  build();
  Graph graph;
  Handles::recording(graph) = std::make_shared<detail::Recording>(core_->id, recorder.take_steps());
  return graph;
}

Launch TaskSystem::replay(const Graph& graph, const LaunchOptions& options, std::source_location where) {
  // A copy, because the caller's handle may be gone as soon as the replay has ended.
  const std::shared_ptr<detail::Recording> recording = Handles::recording(graph);
  if (!recording) throw std::invalid_argument("this Graph is empty: TaskSystem::record makes one");
  return recording->replay(live_lane(*core_, "replay"), options, where);
}

std::string TaskSystem::report() {
  core_->require_own_process();
  return core_->watchdog.report();
}

std::size_t TaskSystem::missing_edges() const { return core_->observers.missing_edges.load(); }

Variant TaskSystem::variant() const noexcept { return core_->settings.variant; }

std::size_t TaskSystem::threads() const noexcept { return core_->settings.threads; }

}  // namespace weft
