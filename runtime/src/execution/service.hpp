#pragma once

// What the parts above the core plug into it.

#include "graph/blueprint.hpp"

#include <functional>
#include <memory>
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

/// Work for a GPU that can be enqueued again and again.
class DeviceGraph {
 public:
  virtual ~DeviceGraph() = default;
  /// Leaves an error as a kernel's launch does.
  virtual void enqueue(void* stream) const = 0;
};

/// Graphs that are run in rounds: while `*keep_going`, which is on the device, is not zero, and `most_rounds` at most.
struct DeviceLoop {
  struct Part {
    const DeviceGraph* graph;
    std::vector<std::size_t> after;  ///< Earlier parts.
  };

  std::vector<Part> parts;
  const int* keep_going;
  std::size_t most_rounds;
};

/// The stream of the GPU launch whose callback this thread is in.
[[nodiscard]] void* current_stream() noexcept;

/// A GPU, as a recording or a flow sees it.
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
  /// Calls each entry once, and keeps their work.
  [[nodiscard]] virtual std::shared_ptr<const DeviceGraph> capture(std::span<const Captured> launches) = 0;
  /// Null if this device cannot run that loop by itself.
  [[nodiscard]] virtual std::shared_ptr<const DeviceGraph> make_loop(const DeviceLoop& loop) = 0;
  /// For a callback: enqueues a copy to the host.
  virtual void read(const int* on_device, int& on_host) = 0;
};

/// Takes a thread's launches in place of the graph.
class LaunchSink {
 public:
  virtual ~LaunchSink() = default;
  /// `gpu` is null for a CPU launch.
  [[nodiscard]] virtual Launch add(const Blueprint& blueprint, Accelerator* gpu) = 0;
};

}  // namespace weft::detail
