#pragma once

#include "diagnosis/watchdog.hpp"
#include "execution/core.hpp"
#include "execution/service.hpp"

#include <functional>
#include <map>
#include <memory>
#include <mutex>

namespace weft::detail {

/// A Core with the parts above it: its variant, its tools, its watchdog and its services.
class System : public Core {
 public:
  /// Makes one and starts its threads.
  [[nodiscard]] static std::shared_ptr<System> open(const Options& options);
  explicit System(const Options& options);

  [[nodiscard]] static System& of(Core& core) noexcept { return static_cast<System&>(core); }

  /// What the TaskSystem's destructor promises.
  void close() noexcept;

  /// The service under `key`, made on first use.
  Service& service(int key, const std::function<std::unique_ptr<Service>()>& make);

  std::atomic<std::size_t> missing_edges{0};
  Watchdog reporter{*this};

 private:
  /// Keeps a System that cannot be closed from being destroyed under its threads.
  void abandon() noexcept;
  [[nodiscard]] bool is_stuck(Lane& closer) noexcept;
  void fail_unset_events(Lane& closer) noexcept;

  std::mutex services_mutex_;
  std::map<int, std::unique_ptr<Service>> services_;
  std::shared_ptr<Core> kept_when_abandoned_;
  System* next_abandoned_ = nullptr;
};

}  // namespace weft::detail
