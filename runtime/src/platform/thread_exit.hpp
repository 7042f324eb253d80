#pragma once

#include <pthread.h>

#include <system_error>

namespace weft::detail {

/// Calls a function when a thread exits. Unlike a `thread_local` destructor, it runs after the program's own
/// thread-locals are gone, runs again if armed again, and leaves the main thread usable for static destructors.
class ThreadExitHook {
 public:
  explicit ThreadExitHook(void (*on_exit)(void*)) {
    if (const int error = pthread_key_create(&key_, on_exit); error != 0) {
      throw std::system_error(error, std::generic_category(), "weft: cannot create a thread-specific key");
    }
  }

  /// `on_exit(value)` will run when the calling thread exits.
  void arm(void* value) const noexcept { pthread_setspecific(key_, value); }

 private:
  pthread_key_t key_{};
};

}  // namespace weft::detail
