#include "execution/core.hpp"

#include <stdexcept>

namespace weft::detail {

// With more threads than cores, one that is woken only displaces another.
Core::Core(const Options& options)
    : settings(options),
      log(settings),
      lot(settings.spin.yields ? 1 : tuning::wake_fan_out),
      graph(log, [this](std::uint64_t drained) { lot.wake_syncs(drained); }) {
  FastClock::calibrate();
}

void Core::require_own_process() const {
  if (!is_inherited()) return;
  throw std::logic_error("this TaskSystem was made before fork(), which did not copy its threads: make a new one");
}

void Core::require_open() const {
  if (is_closed.load()) throw std::logic_error("this Device's TaskSystem has been destroyed");
}

void Core::expect_news() noexcept {
  const Nanoseconds now = FastClock::now();
  if (!settings.spin.yields && !FastClock::is_recent(news_expected_at_, now, settings.spin.budget)) {
    news_expected_at_ = now;
  }
}

}  // namespace weft::detail
