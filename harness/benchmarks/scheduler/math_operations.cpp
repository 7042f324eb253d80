#include "benchmarks/scheduler/aligned_vector.hpp"
#include "benchmarks/scheduler/program.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <limits>

namespace weft::workloads::scheduler {
namespace {

constexpr int terms = 150;

float series(std::size_t output) {
  double sum = 0;
  for (int j = 1; j <= terms; ++j) {
    asm volatile("" : "+r"(j));  // The sums are constants, which the optimiser must not find out.
    sum += output % 3 == 0 ? std::exp(j / 100.0) : output % 3 == 1 ? std::log(2.0 * j) : 6.0 * j;
  }
  return static_cast<float>(sum);
}

std::array<double, 3> series_in_closed_form() {
  return {std::exp(0.01) * std::expm1(terms / 100.0) / std::expm1(0.01),
          terms * std::log(2.0) + std::log(std::tgamma(terms + 1.0)), 3.0 * terms * (terms + 1)};
}

/// A launch's outputs: the series if it has no inputs, else the sum of its inputs.
struct Array {
  AlignedVector<float> values;
  std::size_t tasks;
  std::vector<const Array*> inputs{};
  std::size_t series_within = 1;

  void operator()(std::size_t task) {
    if (inputs.empty()) {
      const std::size_t end = values.size() * (task + 1) / tasks;
      for (std::size_t i = values.size() * task / tasks; i < end; ++i) values[i] = series(i);
      return;
    }
    std::ranges::copy(inputs.front()->values, values.begin());
    for (const Array* input : std::span(inputs).subspan(1)) {
      for (std::size_t i = 0; i < values.size(); ++i) values[i] += input->values[i];
    }
  }
};

struct Shape {
  std::size_t tasks;
  bool is_chain = false;
  std::size_t arrays_per_sum = 0;  ///< Sums of so many arrays are taken until one is left; 0 for no sums.
};

class MathOperations final : public Program {
 public:
  MathOperations(const Scale& scale, const Shape& shape) {
    for (std::size_t launch = 0; launch < scale.launches; ++launch) {
      arrays_.push_back({AlignedVector<float>(scale.work), shape.tasks});
      Step step{"series", shape.tasks, TaskBody::of(arrays_.back()), {}, arrays_.back().values};
      if (shape.is_chain && launch > 0) step.after = {launch - 1};
      add(std::move(step));
    }
    if (shape.arrays_per_sum < 2) return;
    for (std::size_t first = 0; first + shape.arrays_per_sum <= arrays_.size(); first += shape.arrays_per_sum) {
      add_sum(first, shape.arrays_per_sum);
    }
  }

  void poison() override {
    for (Array& array : arrays_) std::ranges::fill(array.values, std::numeric_limits<float>::quiet_NaN());
  }

  std::optional<std::string> check() override {
    constexpr double tolerance = 1e-4;  // Above the rounding of 256 float additions, and far below one of them.
    const std::array<double, 3> exact = series_in_closed_form();
    for (std::size_t launch = 0; launch < arrays_.size(); ++launch) {
      const Array& array = arrays_[launch];
      for (std::size_t i = 0; i < array.values.size(); ++i) {
        const double expected = exact[i % 3] * static_cast<double>(array.series_within);
        if (std::abs(array.values[i] - expected) <= tolerance * expected) continue;
        return mismatch<double>("launch " + std::to_string(launch) + ", output", i, array.values[i], expected);
      }
    }
    return std::nullopt;
  }

 private:
  void add_sum(std::size_t first, std::size_t count) {
    Array& sum = arrays_.emplace_back(Array{arrays_[first].values, 1, {}, 0});
    Step step{"add arrays", 1, TaskBody::of(sum), {}, sum.values};
    for (std::size_t input = first; input < first + count; ++input) {
      sum.inputs.push_back(&arrays_[input]);
      sum.series_within += arrays_[input].series_within;
      step.reads.emplace_back(arrays_[input].values);
      step.after.push_back(input);
    }
    add(std::move(step));
  }

  std::deque<Array> arrays_;  ///< One for each step.
};

}  // namespace

std::unique_ptr<Program> math_chain(const Scale& scale) {
  return std::make_unique<MathOperations>(scale, Shape{.tasks = 16, .is_chain = true});
}

std::unique_ptr<Program> math_independent(const Scale& scale) {
  return std::make_unique<MathOperations>(scale, Shape{.tasks = 9});
}

std::unique_ptr<Program> math_fan_in(const Scale& scale) {
  return std::make_unique<MathOperations>(scale, Shape{.tasks = 64, .arrays_per_sum = scale.launches});
}

std::unique_ptr<Program> math_reduction_tree(const Scale& scale) {
  return std::make_unique<MathOperations>(scale, Shape{.tasks = 64, .arrays_per_sum = 2});
}

}  // namespace weft::workloads::scheduler
