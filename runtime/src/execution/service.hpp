#pragma once

// What the parts above the core plug into it.

#include "graph/blueprint.hpp"

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace weft::detail {

struct Lane;

/// Something that ends launches from a thread of its own. It makes them `held`, and calls `release_hold` on each.
class Service {
 public:
  virtual ~Service() = default;
  /// False until it has ended every launch that it was given.
  [[nodiscard]] virtual bool is_idle() noexcept = 0;
  /// Joins its thread and frees what it holds. Nothing is outstanding any more.
  virtual void stop() noexcept = 0;
};

/// A GPU, as a recording sees it.
class Accelerator {
 public:
  struct Captured {
    std::string description;
    Closure callback;
    std::vector<std::size_t> after{};  ///< Earlier entries.
  };

  virtual ~Accelerator() = default;
  /// Takes the blueprint's closure as the callback. Lent edges must number `edges_for(after.size())`.
  [[nodiscard]] virtual Launch launch(Lane& lane, const Blueprint& blueprint) = 0;
  [[nodiscard]] virtual std::size_t edges_for(std::size_t predecessors) const noexcept = 0;
  /// Calls each entry once, and returns a callback that enqueues all their work again.
  [[nodiscard]] virtual std::function<void(std::size_t)> capture(std::span<const Captured> launches) = 0;
};

/// Takes a thread's launches in place of the graph.
class LaunchSink {
 public:
  virtual ~LaunchSink() = default;
  /// `gpu` is null for a CPU launch.
  [[nodiscard]] virtual Launch add(const Blueprint& blueprint, Accelerator* gpu) = 0;
};

}  // namespace weft::detail
