#include "search/bench/problem_files.hpp"

#include "interface/errors.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace weft::workloads::search {
namespace {

using kernels::search::most_constraints;
using kernels::search::most_variables;
using kernels::search::Problem;
using std::to_string;

struct GridColumns {
  std::size_t start = 0;
  std::size_t end = 1;
  std::size_t step = 2;
};

/// A header that names all three may have them in any order. One that names only some must agree with the usual order.
GridColumns columns_of(const Table& grid) {
  const auto start = grid.column_named("start");
  const auto end = grid.column_named("end");
  const auto step = grid.column_named("step");
  if (start && end && step) return {*start, *end, *step};
  if (start.value_or(0) != 0 || end.value_or(1) != 1 || step.value_or(2) != 2) {
    refuse_line(grid.name, grid.header_line, "the columns must be start, end, step in that order, or all be named so");
  }
  return {};
}

void read_axes(const Table& grid, Problem& problem) {
  if (grid.rows() == 0) {
    throw InputError(grid.name + ": no rows of numbers; a grid has 'start end step' for each variable");
  }
  if (grid.columns != 3) {
    grid.refuse(0, "a grid's row has 3 numbers (start, end, step), not " + to_string(grid.columns));
  }
  if (grid.rows() > most_variables) {
    grid.refuse(most_variables, "more than " + to_string(most_variables) + " variables");
  }

  const GridColumns columns = columns_of(grid);
  problem.variable_count = static_cast<unsigned>(grid.rows());
  for (unsigned j = 0; j < problem.variable_count; ++j) {
    const auto row = grid.row(j);
    const double start = row[columns.start];
    const double step = row[columns.step];
    if (step == 0) grid.refuse(j, "the step is zero");
    const double count = std::floor((row[columns.end] - start) / step);
    if (count > static_cast<double>(kernels::search::most_points)) grid.refuse(j, "the grid has more than 2^63 points");
    problem.axes[j] = {.start = start, .step = step, .count = count > 0 ? static_cast<std::uint64_t>(count) : 0};
  }
  if (point_count(problem)) return;
  problem.variable_count = 1;
  while (point_count(problem)) ++problem.variable_count;
  grid.refuse(problem.variable_count - 1, "the grid has more than 2^63 points");
}

void read_constraints(const Table& table, const std::string& grid_name, double kk, Problem& problem) {
  const unsigned variables = problem.variable_count;
  if (table.rows() == 0) throw InputError(table.name + ": no rows of numbers; there must be at least one constraint");
  if (table.columns != variables + 2) {
    table.refuse(0, "the row has " + to_string(table.columns) + " numbers, but the " + to_string(variables) +
                        " variables of " + grid_name + " need " + to_string(variables + 2) +
                        ": a coefficient each, then d, then ey");
  }
  if (table.rows() > most_constraints) {
    table.refuse(most_constraints, "more than " + to_string(most_constraints) + " constraints");
  }
  if (const auto ey = table.column_named("ey")) {
    if (*ey != variables + 1 || table.column_named("d").value_or(variables) != variables) {
      refuse_line(table.name, table.header_line, "the last two columns must be d and ey, in that order");
    }
  }

  problem.constraint_count = static_cast<unsigned>(table.rows());
  for (unsigned i = 0; i < problem.constraint_count; ++i) {
    const auto row = table.row(i);
    if (row.back() < 0) table.refuse(i, "ey, the last number, is negative, so that no point could match");
    std::ranges::copy(row.first(variables), problem.constraints[i].coefficients.begin());
    problem.constraints[i].target = row[variables];
    problem.constraints[i].tolerance = kk * row.back();
  }
}

}  // namespace

Problem problem_from(const Table& constraints, const Table& grid, double kk) {
  Problem problem;
  read_axes(grid, problem);
  read_constraints(constraints, grid.name, kk, problem);
  return problem;
}

}  // namespace weft::workloads::search
