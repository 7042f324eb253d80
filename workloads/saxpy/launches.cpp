#include "saxpy/launches.hpp"

#include "support/declared.hpp"

#include <weft/kernels/detail/overlap.hpp>
#include <weft/kernels/saxpy.hpp>
#include <weft/workloads/saxpy.hpp>

#include <stdexcept>
#include <utility>

namespace weft::workloads {

void axpy::check_spans(const Operands& operands) {
  if (operands.x.size() != operands.size() || operands.y.size() != operands.size()) {
    throw std::invalid_argument("saxpy needs spans of one size, but x has " + std::to_string(operands.x.size()) +
                                " floats, y " + std::to_string(operands.y.size()) + " and the result " +
                                std::to_string(operands.size()));
  }
  for (const std::span<const float> input : {operands.x, operands.y}) {
    if (input.data() != operands.result.data() && kernels::share_memory(input, operands.result)) {
      throw std::invalid_argument("saxpy's result must be x or y itself, or apart from them");
    }
  }
}

LaunchOptions axpy::declaring(const Operands& operands, LaunchOptions options) {
  check_spans(operands);
  return declared(std::move(options), "saxpy", {operands.x, operands.y}, {operands.result});
}

Launch saxpy(TaskSystem& tasks, float a, std::span<const float> x, std::span<const float> y, std::span<float> result,
             const LaunchOptions& options, std::source_location where) {
  const axpy::Operands all{x, y, result};
  const auto task = [a, all](Range range) {
    const axpy::Operands part = all.part(range);
    kernels::saxpy_vector(a, part.x, part.y, part.result, kernels::Stores::streaming);
  };
  return tasks.launch(blocks(all.size(), axpy::task_floats), task, axpy::declaring(all, options), where);
}

}  // namespace weft::workloads
