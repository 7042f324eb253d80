#include "search/grid_search.hpp"

#include "search/batches.hpp"
#include "support/declared.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string>
#include <utility>

namespace weft::workloads {
namespace {

void require(bool condition, const std::string& otherwise) {
  if (!condition) throw std::invalid_argument("grid_search: " + otherwise);
}

bool is_finite(double value) { return std::isfinite(value); }

}  // namespace

search::Problem search::problem_from(std::span<const GridAxis> axes, std::span<const GridConstraint> constraints) {
  require(!axes.empty() && axes.size() <= kernels::search::most_variables, "there must be 1 to 16 axes");
  require(!constraints.empty() && constraints.size() <= kernels::search::most_constraints,
          "there must be 1 to 64 constraints");
  Problem problem{static_cast<unsigned>(axes.size()), static_cast<unsigned>(constraints.size())};
  for (std::size_t j = 0; j < axes.size(); ++j) {
    const GridAxis& axis = axes[j];
    require(is_finite(axis.start) && is_finite(axis.step), "axis " + std::to_string(j) + " is not finite");
    problem.axes[j] = {axis.start, axis.step, axis.count};
  }
  require(point_count(problem).has_value(), "the grid has more than 2^63 points");

  for (std::size_t i = 0; i < constraints.size(); ++i) {
    const auto& [coefficients, target, tolerance] = constraints[i];
    const std::string name = "constraint " + std::to_string(i);
    require(coefficients.size() == axes.size(), name + " must have a coefficient for each axis");
    require(std::ranges::all_of(coefficients, is_finite) && is_finite(target), name + " is not finite");
    require(tolerance >= 0, name + " has a tolerance that is negative or NaN");
    problem.constraints[i] = {.target = target, .tolerance = tolerance};
    std::ranges::copy(coefficients, problem.constraints[i].coefficients.begin());
  }
  return problem;
}

void search::require_sink(const PointSink& sink) { require(sink != nullptr, "the sink is empty"); }

void search::pass_points(const Worker& worker, const Problem& problem, const PointSink& sink) {
  const auto pass = [&](std::span<const std::uint64_t> hits) {
    for (const std::uint64_t hit : hits) {
      throw_if_stopped(worker.context.tasks);
      const kernels::search::Point point = point_at(problem, hit);
      sink(std::span(point).first(problem.variable_count));
    }
  };
  search_in_batches(worker, {problem, {0, *point_count(problem)}, pass});
}

Launch grid_search(TaskSystem& tasks, std::span<const GridAxis> axes, std::span<const GridConstraint> constraints,
                   PointSink sink, const LaunchOptions& options, std::source_location where) {
  search::require_sink(sink);
  auto body = [&tasks, problem = search::problem_from(axes, constraints), sink = std::move(sink)](std::size_t) {
    search::pass_points({{tasks}, search::make_cpu_searcher(search::Version::pruned)}, problem, sink);
  };
  return as_one(tasks, declared(options, "grid search", {}, {}), {}, {}, where,
                [&](const LaunchOptions& own) { return tasks.launch(1, std::move(body), own, where); });
}

}  // namespace weft::workloads
