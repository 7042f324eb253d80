#pragma once

#include "conv/bench/problem.hpp"
#include "conv/launches.hpp"
#include "interface/registry.hpp"

#include <array>
#include <string>

namespace weft::workloads::conv {

/// A test of `weft run`: a square or a cube under a square or cubic filter.
struct Kind {
  const char* name;
  int dimensions;
  std::size_t filter_side;
};

inline constexpr std::array<Kind, 6> kinds{{{"conv2d_k5", 2, 5},
                                            {"conv2d_k7", 2, 7},
                                            {"conv2d_k13", 2, 13},
                                            {"conv3d_k5", 3, 5},
                                            {"conv3d_k7", 3, 7},
                                            {"conv3d_k13", 3, 13}}};

/// Throws InputError for an unknown name.
[[nodiscard]] Method method_named(const std::string& algorithm);
/// Throws InputError for a size beyond any machine.
[[nodiscard]] Problem problem_of(const Kind& kind, const Case& wanted);
[[nodiscard]] Work work_of(const Problem& problem);
[[nodiscard]] std::string describe_wrong_output(const ConvSides& sides, std::size_t index, float found, float expected);

/// The public `convolve` on a device, with a choice of method.
Launch launch(cuda::Device& gpu, Method method, const ConvOperands& operands, const LaunchOptions& options = {},
              std::source_location where = std::source_location::current());

/// Convolves valid operands in host memory, and returns when that is done.
using Convolve = void (*)(Context&, Method, const ConvOperands&);

[[nodiscard]] Command describe_command();
[[nodiscard]] Command::Run command_with(Convolve convolve);
void convolve_through_gpu(Context& context, Method method, const ConvOperands& on_host);

}  // namespace weft::workloads::conv
