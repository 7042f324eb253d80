#pragma once

#include <weft/kernels/detail/search_problem.hpp>

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::workloads::search {

/// Turns the numbers of points into lines of tab-separated `%f`, in any locale.
class PointWriter {
 public:
  using Output = std::function<void(std::string_view)>;

  PointWriter(const kernels::search::Problem& problem, Output output);

  /// Passes on all the text before it returns, in pieces of bounded size.
  void write(std::span<const std::uint64_t> numbers);

 private:
  /// One variable's text, remembered by index: a value is printed far more often than it is new.
  class Column {
   public:
    explicit Column(const kernels::search::Axis& axis);

    /// Takes this variable, which must be the fastest left, out of `number`. The text lasts until the next call.
    std::string_view take(std::uint64_t& number);

   private:
    struct Printed {
      std::uint64_t index = UINT64_MAX;
      std::string text;
    };

    kernels::search::Axis axis_;
    std::vector<Printed> printed_;  ///< A power of two of them.
  };

  std::vector<Column> columns_;
  Output output_;
  std::string text_;
};

}  // namespace weft::workloads::search
