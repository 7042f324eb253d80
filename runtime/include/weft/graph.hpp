#pragma once

#include <memory>

namespace weft {

namespace detail {
struct Handles;
class Recording;
}  // namespace detail

/// Launches recorded by TaskSystem::record, for TaskSystem::replay. Copies share one recording, which lives until they
/// are gone and its replays have ended.
class Graph {
 public:
  /// An empty handle, which cannot be replayed.
  Graph() noexcept = default;

 private:
  friend struct detail::Handles;

  std::shared_ptr<detail::Recording> recording_;
};

}  // namespace weft
