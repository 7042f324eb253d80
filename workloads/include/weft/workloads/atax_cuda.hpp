#pragma once

#include <weft/cuda/device.hpp>

#include <source_location>
#include <span>

namespace weft::workloads {

/// y = Aᵀ(A·x) on device memory, with the contract of <weft/workloads/atax.hpp>. The scratch comes from `gpu`'s pool.
Launch atax(cuda::Device& gpu, std::span<const float> a, std::span<const float> x, std::span<float> y,
            const LaunchOptions& options = {}, std::source_location where = std::source_location::current());
Launch atax(cuda::Device& gpu, std::span<const double> a, std::span<const double> x, std::span<double> y,
            const LaunchOptions& options = {}, std::source_location where = std::source_location::current());

}  // namespace weft::workloads
