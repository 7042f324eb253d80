#include "system.hpp"

#include "diagnosis/tools.hpp"
#include "execution/ending.hpp"
#include "execution/finding.hpp"
#include "execution/sync.hpp"
#include "graph/edges.hpp"
#include "graph/node_pool.hpp"
#include "platform/cpu_limit.hpp"
#include "schedulers/variants.hpp"

#include <algorithm>
#include <optional>

namespace weft::detail {
namespace {

std::unique_ptr<Scheduler> make_scheduler(Core& core) {
  const Variant variant = core.settings.variant;
  if (variant == Variant::serial) return make_serial_scheduler();
  if (core.settings.executor) return make_borrowing_scheduler(core);
  return variant == Variant::spawn ? make_spawn_scheduler(core) : make_pool_scheduler(core, variant == Variant::sleep);
}

void warn_of_openmp_binding(const Core& core) {
  static constinit std::atomic<bool> has_warned{false};
  if (core.scheduler->traits.workers == 0 || core.settings.executor || has_warned) return;
  const char* variable = openmp_binding_variable();
  if (variable == nullptr || has_warned.exchange(true)) return;
  core.log.write(LogLevel::warn,
                 std::string("OpenMP has bound this thread to a few of the CPUs, because ") + variable +
                     " is set, and weft's threads inherit that: unset it, or widen this thread's affinity first");
}

/// The sum of the other lanes' activity counts, if each is idle or asleep in a wait.
std::optional<std::uint64_t> activity_if_quiet(Lane& self) noexcept {
  std::uint64_t sum = 0;
  const bool active = self.find_lane([&](const Lane& lane) {
    if (&lane == &self) return false;
    // In this order: a lane that wakes between the two reads shows a higher count.
    const Parker& parker = lane.sleeper.latch.parker;
    const bool asleep = parker.is_asleep();
    if (lane.mailbox.delivered() != nullptr) return true;
    const std::uint64_t activity = lane.activity.load();
    sum += activity;
    return activity % 2 == 1 && !(asleep && parker.is_asleep());
  });
  return active ? std::nullopt : std::optional(sum);
}

}  // namespace

System::System(const Options& options) : Core(options) {
  if (!settings.trace.empty()) observers.add(make_tracer(graph.id, settings, log));
  if (settings.check_deps) observers.add(make_dependency_check(*this, missing_edges));
  observers.add(make_nvtx_ranges());
  scheduler = make_scheduler(*this);
}

std::shared_ptr<System> System::open(const Options& options) {
  auto system = std::make_shared<System>(options);
  const Settings& settings = system->settings;
  if (system->log.shows(LogLevel::debug)) {
    system->log.write(LogLevel::debug, "started: variant " + std::string(to_string(settings.variant)) + ", " +
                                           std::to_string(settings.threads) + " threads");
  }
  warn_of_openmp_binding(*system);
  system->scheduler->start();
  try {
    system->lanes.fill_reserve();
  } catch (...) {
    system->scheduler->stop();
    throw;
  }
  system->reporter.start();
  return system;
}

Service& System::service(int key, const std::function<std::unique_ptr<Service>()>& make) {
  const std::scoped_lock lock(services_mutex_);
  std::unique_ptr<Service>& service = services_[key];
  try {
    if (!service) service = make();
  } catch (...) {
    services_.erase(key);
    throw;
  }
  return *service;
}

void System::abandon() noexcept {
  static constinit std::atomic<System*> abandoned{nullptr};  // So that a leak checker can still reach them.
  kept_when_abandoned_ = shared_from_this();
  next_abandoned_ = abandoned.exchange(this);
}

void System::close() noexcept {
  // The watchdog's thread is here when a stall callback has called exit(), and the work would never finish.
  if (is_inherited() || reporter.is_this_thread()) return abandon();
  Lane& lane = lane_without_fail();
  if (lane.is_in_task()) {
    try {
      log.write(LogLevel::error, "the TaskSystem is being destroyed by a task of its own " +
                                     describe(lane.frames.top()) + ", so its work is not waited for");
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): only the message is lost.
    }
    return abandon();
  }

  lane.after_nap = [](Lane& closer) noexcept {
    System& system = of(closer.core);
    if (system.graph.unset_events.load() != 0 && system.is_stuck(closer)) system.fail_unset_events(closer);
  };
  // Again and again, because a closure's destructor may launch more.
  do {
    drain_epoch(lane, true);
    fail_unset_events(lane);
  } while (!graph.epochs.is_idle());
  is_closed = true;
  reporter.stop();
  timers.stop();
  for (const auto& [key, service] : services_) service->stop();
  scheduler->stop();
  spares.stop();
  observers.tell(&Observer::finish);
  graph.failures.log_unreported();
  lane.last_thrown = {};
  log.write(LogLevel::debug, "stopped");
}

// Two equal readings of the other lanes show that none of them did anything between, while we looked at the rest.
bool System::is_stuck(Lane& closer) noexcept {
  const auto before = activity_if_quiet(closer);
  if (!before) return false;
  deadlocks.prove_now();  // A wait that gives up is progress, and shows in the second reading.
  {
    const std::scoped_lock lock(services_mutex_);
    if (!std::ranges::all_of(services_, [](const auto& entry) { return entry.second->is_idle(); })) return false;
  }
  const bool someone_is_free = !closer.is_in_task() || scheduler->has_idle_thread(closer) || spares.would_serve();
  if (someone_is_free && has_work(closer, {.epoch_limit = every_epoch})) return false;
  return activity_if_quiet(closer) == before && !closer.sleeper.latch.parker.is_signalled();
}

// In two passes, since the tasks that this releases may make events of their own, and set them.
void System::fail_unset_events(Lane& closer) noexcept {
  if (graph.unset_events.load() == 0) return;
  for_each_pending_node(graph.id, [](Node& node, Phase) { node.is_abandoned = node.is_unset; });
  for (Node* node = next_node(nullptr); node != nullptr; node = next_node(node)) {
    const WeakNode weak{node, node->state.load(std::memory_order_acquire).id()};
    if (node->owner.load(relaxed) != graph.id) continue;
    Launch event;
    FailureRef failure;
    if (const NodeLock lock{weak}; lock && node->is_abandoned && node->is_unset) {
      event = Handles::share(*node);
      failure = graph.failures.make_cancelled("the TaskSystem was destroyed before ", *node, " was set");
      // Nothing is lost by an event that nothing waits for.
      failure->reported = !has_successors(*node) && node->watches == nullptr;
    }
    if (failure) end_event(closer, *node, failure);
  }
}

}  // namespace weft::detail
