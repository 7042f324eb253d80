#pragma once

#include <weft/kernels/atax.hpp>
#include <weft/kernels/detail/overlap.hpp>

#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>

namespace weft::workloads::atax_workload {

enum class Method : std::uint8_t { tuned, atomic };

/// The arrays of y = Aᵀ(A·x), on the host or on a device.
template <class T>
struct Operands {
  /// Throws `std::invalid_argument` unless they fit together.
  Operands(std::span<const T> matrix, std::span<const T> vector, std::span<T> result)
      : a(matrix), x(vector), y(result) {
    if (y.size() != x.size() || (x.empty() ? !a.empty() : a.size() % x.size() != 0)) {
      throw std::invalid_argument("atax: A has " + std::to_string(a.size()) + " elements, x " +
                                  std::to_string(x.size()) + " and y " + std::to_string(y.size()) +
                                  ", but x, y and each row of A must be equally long");
    }
    if (kernels::share_memory(y, a) || kernels::share_memory(y, x)) {
      throw std::invalid_argument("atax: y overlaps A or x");
    }
  }

  [[nodiscard]] kernels::MatrixView<T> matrix() const {
    return {a.data(), x.empty() ? 0 : a.size() / x.size(), x.size()};
  }

  std::span<const T> a;
  std::span<const T> x;
  std::span<T> y;
};

}  // namespace weft::workloads::atax_workload
