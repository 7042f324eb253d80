#pragma once

#include <pthread.h>

#include <csignal>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>

namespace weft::detail {

/// What a new thread is given, so that it does not matter which thread happens to start it.
struct ThreadTraits {
  /// For threads that run tasks: they block the signals that the calling thread does.
  [[nodiscard]] static ThreadTraits like_this_thread(std::size_t stack_size) noexcept;
  /// For the others: they block all signals but those of a fault.
  [[nodiscard]] static ThreadTraits of_service() noexcept;

  std::size_t stack_size;
  sigset_t blocked;
};

/// The main thread's limit, and at least 8 MiB.
[[nodiscard]] std::size_t default_stack_size() noexcept;

/// Like `std::jthread`, which can be given neither a stack size nor a signal mask.
class Thread {
 public:
  Thread() noexcept = default;
  /// Throws `std::system_error` if the system will not start it.
  Thread(const ThreadTraits& traits, std::string name, std::function<void()> work);
  Thread(Thread&& other) noexcept : id_(std::exchange(other.id_, std::nullopt)) {}
  Thread& operator=(Thread other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Thread() { join(); }

  [[nodiscard]] bool is_started() const noexcept { return id_.has_value(); }
  void join() noexcept {
    if (id_) pthread_join(*std::exchange(id_, std::nullopt), nullptr);
  }

 private:
  std::optional<pthread_t> id_;
};

}  // namespace weft::detail
