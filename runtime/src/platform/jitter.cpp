#include "platform/jitter.hpp"

#include "platform/spinning.hpp"

#include <random>
#include <thread>

namespace weft::detail {
namespace {

// Relaxed, so that the delays add no ordering that would hide a race from ThreadSanitizer.
constinit std::atomic<bool> enabled{false};
constinit std::atomic<unsigned> next_seed{1};

}  // namespace

bool set_jitter(bool on) noexcept {
  enabled.store(on, std::memory_order_relaxed);
  return true;
}

void jitter() noexcept {
  if (!enabled.load(std::memory_order_relaxed)) return;
  thread_local std::minstd_rand random(next_seed.fetch_add(1, std::memory_order_relaxed));
  const auto roll = random() % 2048;
  if (roll == 0) {
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 200));
  } else if (roll < 16) {
    std::this_thread::yield();
  } else if (roll < 256) {
    for (auto pauses = random() % 64; pauses != 0; --pauses) cpu_relax();
  }
}

}  // namespace weft::detail
