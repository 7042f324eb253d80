#pragma once

#include <weft/detail/source_location.hpp>
#include <weft/launch_options.hpp>

#include <functional>
#include <span>

namespace weft {
class TaskSystem;
namespace cuda {
class Device;
}  // namespace cuda
}  // namespace weft

namespace weft::detail {

/// What a call reads and writes, beside what its options say.
struct Footprint {
  std::span<const Region> reads{};
  std::span<const Region> writes{};
};

/// Has a call that makes several launches count as one in a flow, behind a group's `.after` and under a timeout. All
/// that `make` launches must come after the `.after` that it is given, and before the launch that it returns.
[[nodiscard]] Launch as_one(Core& core, const LaunchOptions& options, Footprint footprint, std::source_location where,
                            const std::function<Launch(const LaunchOptions&)>& make);

[[nodiscard]] Core& core_of(TaskSystem& tasks) noexcept;
[[nodiscard]] Core& core_of(cuda::Device& gpu) noexcept;

}  // namespace weft::detail
