#include "core.hpp"

#include "graph/ending.hpp"
#include "graph/node_pool.hpp"
#include "waiting/sync.hpp"

#include <weft/errors.hpp>

#include <algorithm>
#include <optional>
#include <stdexcept>

namespace weft::detail {
namespace {

std::unique_ptr<Scheduler> make_scheduler(Core& core) {
  switch (core.settings.variant) {
    case Variant::serial:
      return make_serial_scheduler();
    case Variant::spawn:
      return make_spawn_scheduler(core);
    default:
      return make_pool_scheduler(core, core.settings.variant == Variant::sleep);
  }
}

/// The sum of the other lanes' activity counts, if each is idle or asleep in a wait.
std::optional<std::uint64_t> activity_if_quiet(Lane& self) {
  std::uint64_t sum = 0;
  const bool active = Lanes::find(self, [&](const Lane& lane) {
    if (&lane == &self) return false;
    // In this order: a lane that wakes between the two reads shows a higher count.
    const bool asleep = lane.parker.is_asleep();
    const std::uint64_t activity = lane.activity.load();
    sum += activity;
    return activity % 2 == 1 && !(asleep && lane.parker.is_asleep());
  });
  return active ? std::nullopt : std::optional(sum);
}

}  // namespace

std::uint64_t next_owner_id() noexcept {
  static constinit std::atomic<std::uint64_t> next{1};
  return next++;
}

Core::Core(const Options& options) : settings(options), log(settings) {}

std::shared_ptr<Core> Core::open(const Options& options) {
  auto core = std::make_shared<Core>(options);
  core->scheduler = make_scheduler(*core);
  core->watchdog.start();
  if (core->log.shows(LogLevel::debug)) {
    core->log.write(LogLevel::debug, "started: variant " + std::string(to_string(core->settings.variant)) + ", " +
                                         std::to_string(core->settings.threads) + " threads");
  }
  return core;
}

Service& Core::service(int key, const std::function<std::unique_ptr<Service>()>& make) {
  const std::scoped_lock lock(services_mutex_);
  auto found = services_.find(key);
  if (found == services_.end()) found = services_.emplace(key, make()).first;
  return *found->second;
}

void Core::require_own_process() const {
  if (!is_inherited()) return;
  throw std::logic_error("this TaskSystem was made before fork(), which did not copy its threads: make a new one");
}

void Core::require_open() const {
  if (closed_.load()) throw std::logic_error("this Device's TaskSystem has been destroyed");
}

void Core::close(Lane& lane) noexcept {
  closer_ = &lane;
  // Again and again, because a closure's destructor may launch more.
  do {
    help_until_drained(lane, epochs.close(), every_epoch);
    fail_unset_events(lane);
  } while (!epochs.is_idle());
  closed_ = true;
  watchdog.stop();
  for (const auto& [key, service] : services_) service->stop();
  scheduler->stop();
  observers.tell(&Observer::finish);
  failures.log_unreported();
  lane.last_thrown = {};
  log.write(LogLevel::debug, "stopped");
}

void Core::expect_news(Clock::time_point now) noexcept {
  if (settings.spin.yields || news_due_.load(relaxed) >= now + settings.spin.budget) return;
  news_due_.store(now + 2 * settings.spin.budget, relaxed);
}

void Core::sleep(Lane& lane) {
  watchdog.notice_wait();
  const auto start = Clock::now();
  while (!lane.parker.is_signalled() && Clock::now() < news_due_.load(relaxed)) cpu_relax();
  if (closer_.load(std::memory_order_relaxed) != &lane) {
    lane.parker.park();
  } else if (unset_events.load() != 0 && is_stuck(lane)) {
    fail_unset_events(lane);
  } else {
    lane.parker.park(std::chrono::milliseconds(2));
  }
  lane.note_activity(2);
  lane.tell(&Observer::slept, start);
}

// Two equal readings of the other lanes show that none of them did anything between, while we looked at the rest.
bool Core::is_stuck(Lane& closer) {
  const auto before = activity_if_quiet(closer);
  if (!before) return false;
  {
    const std::scoped_lock lock(services_mutex_);
    if (!std::ranges::all_of(services_, [](const auto& entry) { return entry.second->is_idle(); })) return false;
  }
  const bool someone_is_free = closer.frame == nullptr || scheduler->has_idle_thread(closer);
  if (someone_is_free && has_work(closer, every_epoch)) return false;
  return activity_if_quiet(closer) == before && !closer.parker.is_signalled();
}

void Core::fail_unset_events(Lane& closer) {
  if (unset_events.load() == 0) return;
  struct Unset {
    Launch event;
    std::string description;
    bool is_needed;
  };
  std::vector<Unset> events;
  for_each_pending_node(id, [&](Node& node, Phase) {
    if (node.kind != Kind::event || !node.is_unset) return;
    events.push_back({Handles::share(node), describe(node), node.successors != nullptr || node.watches != nullptr});
  });
  for (const auto& [event, description, is_needed] : events) {
    const FailureRef failure(
        std::make_exception_ptr(Cancelled("the TaskSystem was destroyed before " + description + " was set")),
        description);
    failure->reported = !is_needed;  // Nothing is lost by an event that nothing waits for.
    end_event(closer, *Handles::node(event), failure, Phase::failed);
  }
}

}  // namespace weft::detail
