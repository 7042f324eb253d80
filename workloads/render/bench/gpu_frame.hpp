#pragma once

#include "interface/context.hpp"
#include "render/bench/image.hpp"
#include "render/bench/plan.hpp"
#include "render/bench/scenes.hpp"

#include <weft/cuda.hpp>

#include <memory>
#include <span>

namespace weft::workloads::render {

/// Circles and their image in device memory. Copies share that memory, and one must outlive the launches.
class GpuFrame {
 public:
  /// Returns once the circles are on the device. Throws an InputError for a method that only the CPU has.
  GpuFrame(const Scenery& scenery, const Plan& plan, Context& context);

  /// Moves the flakes to where they are in `frame`. There must be some.
  Launch advance(cuda::Device& gpu, std::uint32_t frame, const Launch& after = {}) const;
  /// Overwrites the image, with no trip through the host. The returned launch comes after all the others it makes.
  Launch draw(cuda::Device& gpu, const Launch& after = {}) const;
  /// Copies the image to `host`, which has the same extent and must outlive the launch.
  Launch read_back(cuda::Device& gpu, Image& host, const Launch& after = {}) const;

  [[nodiscard]] std::span<const Circle> circles() const noexcept { return memory_->circles.span(); }
  [[nodiscard]] std::span<float> image() const noexcept { return memory_->image.span(); }

 private:
  struct Memory {
    cuda::DeviceBuffer<Circle> circles;
    cuda::DeviceBuffer<Drift> drifts;
    cuda::DeviceBuffer<float> image;
    cuda::DeviceBuffer<std::uint32_t> bins;
  };

  Plan plan_;
  std::shared_ptr<Memory> memory_;
};

}  // namespace weft::workloads::render
