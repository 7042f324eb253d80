#pragma once

#include "interface/context.hpp"
#include "render/bench/image.hpp"
#include "render/bench/plan.hpp"
#include "render/bench/scenes.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace weft::workloads::render {

/// What a frame goes through, in order.
enum class Step : std::uint8_t { clear, advance, render, read_back, check, file };

template <class T>
struct ForEachStep {
  std::array<T, 6> values{};

  T& operator[](Step step) { return values[static_cast<std::size_t>(step)]; }
  const T& operator[](Step step) const { return values[static_cast<std::size_t>(step)]; }
};

/// The memory of one frame in flight, and the launches that fill it.
struct Slot {
  /// A device sets those up to `read_back` that it needs. They own what they use.
  ForEachStep<std::function<Launch(std::uint32_t frame, const Launch& after)>> steps;
  Image* image = nullptr;  ///< In host memory, finished by those steps.
};

using MakeSlot = std::function<Slot(const Scenery&, const Plan&, Context&)>;

struct Animation {
  Scenery scenery;
  Plan plan;
  std::uint32_t first_frame = 0;
  std::uint32_t end_frame = 1;
  std::function<std::string(std::uint32_t frame)> path_of;
  bool is_checked = false;
};

struct Outcome {
  ForEachStep<std::optional<double>> mean_ms;  ///< From being ready to being done. Empty if there was no such step.
  std::size_t slots = 0;
  double total_ms = 0;
  /// What the check found. That frame has no file, and no more were started.
  std::optional<std::string> fault;
};

/// Writes a file for each frame. A frame is one chain of launches, and the chains of several overlap, each in a slot of
/// its own, so memory does not grow with the number of frames.
[[nodiscard]] Outcome play(const Animation& animation, const MakeSlot& make_slot, Context& context);

}  // namespace weft::workloads::render
