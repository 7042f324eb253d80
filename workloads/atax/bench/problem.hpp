#pragma once

#include "support/seeded_value.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::workloads {
class Arguments;
struct Case;
struct Work;
}  // namespace weft::workloads

namespace weft::workloads::atax_workload {

struct Dataset {
  std::string_view name;
  std::size_t side;
};

inline constexpr std::array<Dataset, 5> datasets{
    {{"mini", 32}, {"small", 500}, {"standard", 4000}, {"large", 8000}, {"extralarge", 12000}}};

/// The one that the option names, else an InputError.
[[nodiscard]] const Dataset& dataset_of(const Arguments& arguments, std::string_view option);

enum class Values : std::uint8_t { random, ones, dataset };

/// A benchmark's input. It is a function of the indices, so the host and the device can each make their own.
struct Problem {
  std::size_t rows = 0;
  std::size_t columns = 0;
  Values values = Values::random;
  std::uint64_t seed = 1;

  template <class T>
  [[nodiscard]] constexpr T a(std::size_t i, std::size_t j) const {
    if (values == Values::dataset) return as<T>(i) * as<T>(j + 1) / as<T>(rows);
    return values == Values::ones ? 1 : seeded_value(seed, (i + 1) * columns + j);
  }
  template <class T>
  [[nodiscard]] constexpr T x(std::size_t j) const {
    if (values == Values::dataset) return as<T>(j) * std::numbers::pi_v<T>;
    return values == Values::ones ? 1 : seeded_value(seed, j);
  }

  /// Writes the rows from `first` on, as many as `to` holds.
  template <class T>
  void fill_rows(std::size_t first, std::span<T> to) const;
  template <class T>
  void fill_x(std::span<T> to) const {
    for (std::size_t j = 0; j < columns; ++j) to[j] = x<T>(j);
  }

 private:
  /// A dataset's indices are small, and only narrow integers convert in vectors.
  template <class T>
  static constexpr T as(std::size_t index) {
    return static_cast<T>(static_cast<std::int32_t>(index));
  }
};

/// Throws InputError for a bad option, or a size beyond any machine.
[[nodiscard]] Problem problem_of(const Case& wanted);
/// A counts once.
[[nodiscard]] Work work_of(const Problem& problem, std::size_t element_bytes);

enum class Sums : std::uint8_t {
  bounded,  ///< weft's, whose error does not grow with the matrix.
  running,  ///< A reference's, which may keep each running sum in T.
};

/// What the serial loop gives in double.
template <class T>
class Answer {
 public:
  explicit Answer(const Problem& problem);

  /// What is wrong with `y`, if anything.
  [[nodiscard]] std::optional<std::string> check(std::span<const T> y, Sums sums) const;

 private:
  std::vector<double> y_;
  double norm_ = 0;  ///< What an error is relative to.
  double running_error_ = 0;
};

}  // namespace weft::workloads::atax_workload
