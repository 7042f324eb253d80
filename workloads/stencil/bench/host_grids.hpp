#pragma once

#include "files/array.hpp"
#include "interface/benchmark.hpp"
#include "stencil/steps.hpp"

#include <algorithm>
#include <optional>
#include <string>

namespace weft::workloads::stencil_workload {

/// A benchmark's input, its output, and what the plain loop gives, in host memory.
template <class T>
class HostGrids {
 public:
  /// Throws InputError for a bad size or `--steps`, and Unavailable if memory is short.
  HostGrids(const Case& wanted, TaskSystem& tasks);

  /// With no spare grid yet.
  [[nodiscard]] Steps<T> steps() { return {input_.values<T>(), output_.values<T>(), {side_, side_, side_}, count_}; }

  void poison(TaskSystem& tasks);
  /// The first cell of the output that is not exactly the plain loop's, if any.
  [[nodiscard]] std::optional<std::string> check(TaskSystem& tasks) const;
  [[nodiscard]] Work work() const;

 private:
  /// The cells, a plane to a block.
  [[nodiscard]] auto planes() const { return blocks(input_.size(), std::max<std::size_t>(side_ * side_, 1)); }

  std::size_t side_;
  std::size_t count_;
  Array input_;
  Array output_;
  Array expected_;
};

}  // namespace weft::workloads::stencil_workload
