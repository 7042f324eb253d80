#pragma once

#include "render/bench/image.hpp"
#include "render/bench/plan.hpp"
#include "render/bench/scenes.hpp"

#include <weft/task_system.hpp>

#include <memory>
#include <vector>

namespace weft::workloads::render {

/// Circles, and the image that the CPU draws them into. Its launches share its memory, so they may outlive it.
class CpuFrame {
 public:
  CpuFrame(Scenery scenery, const Plan& plan);

  /// Moves the flakes to where they are in `frame`.
  Launch advance(TaskSystem& tasks, std::uint32_t frame, const Launch& after = {}) const;
  /// Makes the image white.
  Launch clear(TaskSystem& tasks, const Launch& after = {}) const;
  /// Whether `draw` blends over what the image holds. Otherwise it starts each pixel from white itself.
  [[nodiscard]] bool needs_clear() const noexcept { return plan_.method == Method::cpuref; }
  /// The returned launch comes after all the others that this makes.
  Launch draw(TaskSystem& tasks, const Launch& after = {}) const;

  [[nodiscard]] std::span<const Circle> circles() const noexcept { return memory_->scenery.circles; }
  [[nodiscard]] Image& image() noexcept { return memory_->image; }

 private:
  struct Memory {
    Scenery scenery;
    Image image;
    std::vector<std::uint64_t> bins{};
  };

  Plan plan_;
  std::shared_ptr<Memory> memory_;
};

}  // namespace weft::workloads::render
