#pragma once

#include "interface/registry.hpp"
#include "render/image.hpp"
#include "render/plan.hpp"
#include "render/scenes.hpp"

#include <functional>
#include <optional>
#include <span>

namespace weft::workloads::render {

/// A finished image in host memory, and what each step took.
struct Drawing {
  Image image;
  std::optional<double> clear_ms{};  ///< Empty where drawing includes it.
  double render_ms = 0;
  std::optional<double> read_back_ms{};
};

using Draw = std::function<Drawing(std::span<const Circle>, const Plan&, Context&)>;

/// `weft render`, drawing on the CPU.
[[nodiscard]] Command render_command();
/// The body of `weft render` for the device that `draw` uses.
[[nodiscard]] Command::Run render_with(Draw draw);

}  // namespace weft::workloads::render
