#pragma once

#include <weft/kernels/conv.hpp>
#include <weft/task_system.hpp>

#include <array>
#include <cstdint>
#include <source_location>

namespace weft::workloads::conv {

enum class Method : std::uint8_t { tuned, naive };

[[nodiscard]] constexpr kernels::ConvSides from_list(std::array<std::size_t, 3> sides) {
  return {sides[0], sides[1], sides[2]};
}

/// Throws `std::invalid_argument`, naming the cause, unless the kernels can take these sides and spans. Reads no
/// element.
void validate(const kernels::ConvOperands& operands);

/// The public `convolve`, with a choice of method.
Launch launch(TaskSystem& tasks, Method method, const kernels::ConvOperands& operands,
              const LaunchOptions& options = {}, std::source_location where = std::source_location::current());

}  // namespace weft::workloads::conv
