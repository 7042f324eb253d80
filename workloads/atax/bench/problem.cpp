#include "atax/bench/problem.hpp"

#include "interface/benchmark.hpp"
#include "interface/errors.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace weft::workloads::atax_workload {

const Dataset& dataset_of(const Arguments& arguments, std::string_view option) {
  const std::string& name = arguments.text(option);
  const auto* const found = std::ranges::find(datasets, name, &Dataset::name);
  if (found != datasets.end()) return *found;
  throw InputError(fmt::format("{} must be mini, small, standard, large or extralarge, not '{}'", option, name));
}

template <class T>
void Problem::fill_rows(std::size_t first, std::span<T> to) const {
  for (std::size_t i = first; !to.empty(); ++i, to = to.subspan(columns)) {
    const Problem own = *this;
    for (std::size_t j = 0; j < own.columns; ++j) to[j] = own.a<T>(i, j);
  }
}

Problem problem_of(const Case& wanted) {
  const Arguments& arguments = wanted.arguments;
  if (arguments.has("--dataset")) {
    const std::size_t side = dataset_of(arguments, "--dataset").side;
    return {side, side, Values::dataset};
  }
  constexpr std::uint64_t most = std::uint64_t{1} << 40;
  const std::uint64_t columns = arguments.has("--columns") ? arguments.whole("--columns", 0, most) : wanted.size;
  if (wanted.size > most / std::max<std::uint64_t>(columns, 1)) {
    throw InputError(fmt::format("atax takes at most 2^40 elements, not {} x {}", wanted.size, columns));
  }
  return {columns == 0 ? 0 : wanted.size, columns, wanted.fill == Fill::ones ? Values::ones : Values::random,
          wanted.seed};
}

Work work_of(const Problem& problem, std::size_t element_bytes) {
  const std::size_t elements = problem.rows * problem.columns;
  return {.bytes = static_cast<double>((elements + 2 * problem.columns) * element_bytes),
          .flops = 4 * static_cast<double>(elements)};
}

template <class T>
Answer<T>::Answer(const Problem& problem)
    : y_(problem.columns),
      running_error_(std::numeric_limits<T>::epsilon() * static_cast<double>(problem.rows + problem.columns)) {
  std::vector<T> x(problem.columns);
  std::vector<T> row(problem.columns);
  problem.fill_x<T>(x);
  double usual_squares = 0;
  for (std::size_t i = 0; i < problem.rows; ++i) {
    problem.fill_rows<T>(i, row);
    double dot = 0;
    double term_squares = 0;
    double row_squares = 0;
    for (std::size_t j = 0; j < row.size(); ++j) {
      const double term = double{row[j]} * x[j];
      dot += term;
      term_squares += term * term;
      row_squares += double{row[j]} * row[j];
    }
    for (std::size_t j = 0; j < row.size(); ++j) y_[j] += row[j] * dot;
    usual_squares += term_squares * row_squares;
  }
  double squares = 0;
  for (const double value : y_) squares += value * value;
  // With few rows the dot products may by chance all but cancel, and no sum in T is then accurate relative to them. So
  // the norm is at least a tenth of what terms of random sign usually give.
  norm_ = std::max(std::sqrt(squares), std::sqrt(usual_squares) / 10);
}

template <class T>
std::optional<std::string> Answer<T>::check(std::span<const T> y, Sums sums) const {
  constexpr double bounded_error = sizeof(T) == sizeof(float) ? 1e-5 : 1e-11;
  const double allowed = sums == Sums::bounded ? bounded_error : std::max(bounded_error, running_error_);
  double squares = 0;
  std::size_t worst = 0;
  const auto error_at = [&](std::size_t j) { return std::abs(y[j] - y_[j]); };
  for (std::size_t j = 0; j < y_.size(); ++j) {
    if (!std::isfinite(y[j])) return fmt::format("y[{}] is {}, not {}", j, y[j], y_[j]);
    squares += error_at(j) * error_at(j);
    if (error_at(j) > error_at(worst)) worst = j;
  }
  if (std::sqrt(squares) <= allowed * norm_) return std::nullopt;
  return fmt::format("the relative error is {:.2g}, over {:.2g}; y[{}] is {}, not {}", std::sqrt(squares) / norm_,
                     allowed, worst, y[worst], y_[worst]);
}

template void Problem::fill_rows(std::size_t, std::span<float>) const;
template void Problem::fill_rows(std::size_t, std::span<double>) const;
template class Answer<float>;
template class Answer<double>;

}  // namespace weft::workloads::atax_workload
