#include "diagnosis/watchdog.hpp"

#include "diagnosis/findings.hpp"
#include "execution/core.hpp"

#include <algorithm>
#include <mutex>
#include <system_error>

namespace weft::detail {
namespace {

constexpr int looks_per_stall = 16;
constexpr Nanoseconds shortest_pause = std::chrono::milliseconds(1);
constexpr Nanoseconds longest_pause = std::chrono::milliseconds(500);
/// A look at a million launches is slow, so the pause after it is this many times its length, up to a second.
constexpr int pause_per_look = 8;

}  // namespace

struct Watchdog::Record {
  std::mutex mutex{};
  Progress progress;
};

Watchdog::Watchdog(Core& core)
    : core_(core),
      alarm_(Alarm::lease(core.settings.report_signal)),
      record_(new Record{.progress = Progress(core.settings.stall_after)}) {
  core.watchdog.parker = &alarm_->parker;
}

Watchdog::~Watchdog() = default;

void Watchdog::start() noexcept {
  if (core_.settings.stall_after == Nanoseconds{} && !core_.settings.report_signal) return;
  try {
    thread_ = Thread(ThreadTraits::of_service(), "weft-watchdog", [this] { watch(); });
  } catch (const std::exception&) {
    core_.log.write(LogLevel::warn, "the system would not start the watchdog's thread, so stalls go unreported");
  }
}

void Watchdog::stop() noexcept {
  if (!thread_.is_started()) return;
  is_stopping_.store(true);
  alarm_->parker.unpark();
  thread_.join();
  id_.store({});
}

void Watchdog::watch() noexcept {
  id_.store(std::this_thread::get_id());
  const Nanoseconds stall_after = core_.settings.stall_after;
  const Nanoseconds least_pause = stall_after == Nanoseconds{}
                                      ? longest_pause
                                      : std::clamp(stall_after / looks_per_stall, shortest_pause, longest_pause);
  Nanoseconds pause = least_pause;
  for (auto last = Clock::now(); !is_stopping_.load();) {
    alarm_->parker.park(pause);
    const auto start = Clock::now();
    // While a debugger or SIGSTOP holds the process, nothing is expected to progress.
    const Nanoseconds elapsed = start - last > pause + 2 * longest_pause ? pause : start - last;
    last = start;
    if (is_stopping_.load()) return;
    if (!look(elapsed)) {
      core_.watchdog.is_dozing.exchange(true);
      if (!look({}) && !is_stopping_.load()) alarm_->parker.park();
      core_.watchdog.is_dozing.exchange(false);
      last = Clock::now();
      if (!is_stopping_.load()) static_cast<void>(look({}));
    }
    pause = std::clamp(pause_per_look * (Clock::now() - last), least_pause, 2 * longest_pause);
  }
}

bool Watchdog::look(Nanoseconds elapsed) noexcept {
  try {
    core_.watchdog.looks.fetch_add(1, relaxed);
    std::unique_lock lock(record_->mutex);
    const bool is_active = record_->progress.look(core_, elapsed);
    const bool is_due = record_->progress.take_due_report();
    if (const bool was_asked = alarm_->was_signalled.exchange(false); was_asked || is_due) {
      lock.unlock();
      if (const std::string text = report(!was_asked); !text.empty()) core_.log.write(LogLevel::warn, text);
      lock.lock();
      record_->progress.look(core_, {});  // The stall may be over by now.
    }
    const std::optional<Nanoseconds> stall = record_->progress.stall();
    lock.unlock();
    if (stall && core_.settings.stall_callback) core_.settings.stall_callback(*stall);
    return is_active;
  } catch (const std::bad_alloc&) {
    return true;  // The program hears of that itself, and the next look may fare better.
  } catch (const std::exception& error) {
    core_.log.write(LogLevel::error, error.what());
    return true;
  }
}

std::string Watchdog::report(bool only_of_stall) {
  std::unique_lock lock(record_->mutex);
  Progress progress = record_->progress;
  lock.unlock();
  Findings findings = Findings::gather(core_, std::move(progress));
  if (findings.stall && findings.blockers.is_idle) {
    lock.lock();
    record_->progress.excuse();
    lock.unlock();
    findings.stall.reset();
  }
  if (only_of_stall && !findings.stall) return {};
  core_.observers.tell(&Observer::flush);
  if (const std::string& path = core_.settings.graph_file; !path.empty()) {
    try {
      write_graph_file(findings, path);
    } catch (const std::system_error& error) {
      core_.log.write(LogLevel::error, error.what());
    }
  }
  return report_text(findings, core_.settings);
}

}  // namespace weft::detail
