#pragma once

#include <weft/cuda/device.hpp>

#include <array>
#include <cstddef>
#include <source_location>
#include <span>

namespace weft::workloads {

/// The stencil on device memory, with the contract and the bits of <weft/workloads/stencil.hpp>. The third grid comes
/// from `gpu`'s pool.
Launch stencil(cuda::Device& gpu, std::span<const float> input, std::span<float> output,
               std::array<std::size_t, 3> sides, std::size_t steps = 1, const LaunchOptions& options = {},
               std::source_location where = std::source_location::current());
Launch stencil(cuda::Device& gpu, std::span<const double> input, std::span<double> output,
               std::array<std::size_t, 3> sides, std::size_t steps = 1, const LaunchOptions& options = {},
               std::source_location where = std::source_location::current());

}  // namespace weft::workloads
