#pragma once

#include "saxpy/bench/problem.hpp"
#include "saxpy/operands.hpp"

#include <weft/task_system.hpp>

#include <cstdlib>
#include <memory>
#include <optional>
#include <string>

namespace weft::workloads::axpy {

/// Pageable floats that start on a cache line. They are not initialised, so whoever first writes a page places it.
class HostFloats {
 public:
  explicit HostFloats(std::size_t size);

  [[nodiscard]] std::span<float> span() const noexcept { return {data_.get(), size_}; }

 private:
  std::unique_ptr<float, void (*)(void*)> data_;
  std::size_t size_;
};

/// A problem's input and output in pageable memory, filled and checked by tasks.
class HostArrays {
 public:
  HostArrays(const Problem& problem, TaskSystem& tasks);

  [[nodiscard]] Operands operands() const noexcept { return {x_.span(), y_.span(), result_.span()}; }

  void poison(TaskSystem& tasks);
  /// The first element that is not exactly the plain loop's, if any.
  [[nodiscard]] std::optional<std::string> check(TaskSystem& tasks) const;

 private:
  Problem problem_;
  HostFloats x_;
  HostFloats y_;
  HostFloats result_;
};

}  // namespace weft::workloads::axpy
