#include <weft/per_thread.hpp>

#include "platform/spinning.hpp"
#include "platform/thread_exit.hpp"

#include <pthread.h>

#include <algorithm>
#include <mutex>
#include <utility>
#include <vector>

namespace weft::detail {
namespace {

constexpr std::size_t no_slot = ~std::size_t{0};

constinit SpinLock slots_lock;  // Also orders a slot's old owner before its new one.
constinit std::vector<bool>* is_taken = nullptr;
[[gnu::tls_model("initial-exec")]] constinit thread_local std::size_t own_slot = no_slot;

void give_slot_back(void* /*unused*/) {
  const std::scoped_lock lock(slots_lock);
  (*is_taken)[std::exchange(own_slot, no_slot)] = false;
}

std::size_t take_slot() {
  static const ThreadExitHook exit_hook = [] {
    const auto unlock = [] { slots_lock.unlock(); };
    pthread_atfork([] { slots_lock.lock(); }, unlock, unlock);
    is_taken = new std::vector<bool>;
    return ThreadExitHook(&give_slot_back);
  }();
  const std::scoped_lock lock(slots_lock);
  const auto slot = static_cast<std::size_t>(std::find(is_taken->begin(), is_taken->end(), false) - is_taken->begin());
  if (slot == is_taken->size()) is_taken->push_back(true);
  (*is_taken)[slot] = true;
  exit_hook.arm(&own_slot);
  return slot;
}

}  // namespace

std::size_t thread_slot() {
  if (own_slot == no_slot) [[unlikely]] {
    own_slot = take_slot();
  }
  return own_slot;
}

}  // namespace weft::detail
