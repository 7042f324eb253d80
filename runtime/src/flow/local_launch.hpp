#pragma once

#include <weft/launch.hpp>

#include <cstddef>
#include <deque>
#include <memory_resource>
#include <utility>

namespace weft::detail {

/// A handle whose copies all stay on one thread, and share one Launch. Copying that itself would be an atomic, on a
/// cache line that the launch's worker wants too.
class LocalLaunch {
 public:
  class Pool;

 private:
  struct Shared {
    explicit Shared(Pool& its_pool) noexcept : pool(its_pool) {}

    [[gnu::noinline]] void retire() noexcept {
      launch = {};
      next_unused = std::exchange(pool.unused_, this);
    }

    Launch launch;
    std::size_t copies = 0;
    Pool& pool;
    Shared* next_unused = nullptr;
  };

 public:
  /// It must outlive the handles that are made from it.
  class Pool {
    friend class LocalLaunch;

    std::pmr::monotonic_buffer_resource memory_{std::pmr::new_delete_resource()};
    std::pmr::deque<Shared> all_{&memory_};
    Shared* unused_ = nullptr;
  };

  LocalLaunch() noexcept = default;
  LocalLaunch(Pool& pool, Launch launch)
      : shared_(pool.unused_ != nullptr ? std::exchange(pool.unused_, pool.unused_->next_unused)
                                        : &pool.all_.emplace_back(pool)) {
    shared_->launch = std::move(launch);
    shared_->copies = 1;
  }
  LocalLaunch(const LocalLaunch& other) noexcept : shared_(other.shared_) {
    if (shared_ != nullptr) ++shared_->copies;
  }
  LocalLaunch(LocalLaunch&& other) noexcept : shared_(std::exchange(other.shared_, nullptr)) {}
  LocalLaunch& operator=(LocalLaunch other) noexcept {
    std::swap(shared_, other.shared_);
    return *this;
  }
  [[gnu::always_inline]] ~LocalLaunch() {
    if (shared_ != nullptr && --shared_->copies == 0) shared_->retire();
  }

  /// The same for all copies. Null for a default one.
  [[nodiscard]] Launch* get() const noexcept { return shared_ != nullptr ? &shared_->launch : nullptr; }

 private:
  Shared* shared_ = nullptr;
};

}  // namespace weft::detail
