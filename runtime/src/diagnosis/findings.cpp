#include "diagnosis/findings.hpp"

#include "diagnosis/progress.hpp"
#include "execution/core.hpp"
#include "platform/text.hpp"

#include <algorithm>
#include <thread>

namespace weft::detail {
namespace {

/// Several ticks of the coarsest CPU clock.
constexpr std::chrono::milliseconds cpu_window{50};
constexpr std::size_t events_shown = 6;
constexpr std::size_t failures_shown = 2;

ThreadLoad load_of(const ThreadState& thread) { return thread.id.tid != 0 ? load_of(thread.id) : ThreadLoad{}; }

// On a crowded machine a thread that spins may get no CPU time in the window, but it stays runnable.
bool uses_cpu(const ThreadLoad& before, const ThreadLoad& after) {
  return 10 * (after.cpu_time - before.cpu_time) >= cpu_window || (before.is_runnable && after.is_runnable);
}

const char* end_text(Kind kind, Phase outcome) {
  if (outcome == Phase::done) return kind == Kind::event ? "was set" : kind == Kind::enqueue ? "was enqueued" : "ended";
  return outcome == Phase::failed ? "failed" : outcome == Phase::skipped ? "was skipped" : "was cancelled";
}

std::string text_of(const Journal::Entry& entry) {
  const Journal::Deed deed = entry.deed.get();
  if (deed == Journal::Deed::slept_in_sync) return "sync went to sleep";
  std::string name;
  while (name.size() < entry.name.size() && entry.name[name.size()].get() != '\0') {
    name += entry.name[name.size()].get();
  }
  const Kind kind = entry.kind.get();
  const Site* site = entry.site.load(std::memory_order_acquire);
  const std::string launch = describe(printable(name, Journal::longest_name - 4), site != nullptr ? site->file : "",
                                      site != nullptr ? site->line : 0, kind);
  if (deed == Journal::Deed::slept_in_wait) return "a wait for " + launch + " went to sleep";
  return launch + " " + end_text(kind, entry.outcome.get());
}

std::vector<Findings::Event> last_events(const std::vector<ThreadState>& threads) {
  const Nanoseconds now = FastClock::now();
  std::vector<Findings::Event> events;
  for (std::size_t place = 0; place < threads.size(); ++place) {
    for (const Journal::Entry& entry : threads[place].lane->journal.entries()) {
      if (entry.deed.get() == Journal::Deed::none) continue;
      events.push_back({std::max(now - entry.at.get(), Nanoseconds{}), place, text_of(entry)});
    }
  }
  std::ranges::sort(events, {}, &Findings::Event::age);
  events.resize(std::min(events.size(), events_shown));
  std::ranges::reverse(events);
  return events;
}

}  // namespace

Findings Findings::gather(Core& core, Progress progress) {
  std::vector<ThreadLoad> before;
  const std::vector<ThreadState> earlier = thread_states(core);
  before.reserve(earlier.size());
  for (const ThreadState& thread : earlier) before.push_back(load_of(thread));
  std::this_thread::sleep_for(cpu_window);

  Findings findings{Snapshot(core)};
  // The work may have moved on meanwhile, and the snapshot then says nothing of the stall.
  progress.look(core, {});
  findings.stall = progress.stall();
  const std::vector<ThreadState>& threads = findings.snapshot.threads;
  for (std::size_t place = 0; place < threads.size(); ++place) {
    const pid_t tid = threads[place].id.tid;
    const ThreadLoad load = load_of(threads[place]);
    const bool is_same_thread = place < earlier.size() && earlier[place].id.tid == tid;
    const std::string name = load.name.empty() ? "thread" : printable(load.name);
    findings.threads.push_back({.name = tid != 0 ? name + " [" + std::to_string(tid) + "]" : "an exited thread",
                                .uses_cpu = is_same_thread ? uses_cpu(before[place], load) : load.is_runnable,
                                .time_in_state = progress.time_in_state(place, threads[place])});
  }
  if (findings.stall) findings.stalled_waits = progress.stalled_waits();
  findings.blockers = find_blockers(findings.snapshot, needed_launches(findings.snapshot, findings.stalled_waits));
  if (findings.blockers.is_idle && progress.is_whole_stalled()) {
    findings.stalled_waits.clear();
    findings.blockers = find_blockers(findings.snapshot, needed_launches(findings.snapshot, {}));
  }
  findings.events = last_events(threads);
  findings.failures = core.graph.failures.describe_unreported(failures_shown);
  findings.lacks_spares = core.spares.is_at_cap();
  return findings;
}

}  // namespace weft::detail
