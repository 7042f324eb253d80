#include <weft/kernels/detail/search_problem.hpp>

#include <algorithm>
#include <span>

namespace weft::kernels::search {

std::optional<std::uint64_t> point_count(const Problem& problem) {
  const auto axes = std::span(problem.axes).first(problem.variable_count);
  if (std::ranges::any_of(axes, [](const Axis& axis) { return axis.count == 0; })) return 0;
  std::uint64_t points = 1;
  for (const Axis& axis : axes) {
    if (axis.count > most_points / points) return std::nullopt;
    points *= axis.count;
  }
  return points;
}

void find_plainly(const Problem& problem, Range range, std::vector<std::uint64_t>& hits) {
  if (range.begin >= range.end) return;
  std::array<std::uint64_t, most_variables> r{};
  Point x{};
  std::uint64_t rest = range.begin;
  for (unsigned j = problem.variable_count; j-- > 0;) {
    r[j] = rest % problem.axes[j].count;
    rest /= problem.axes[j].count;
    x[j] = value_at(problem.axes[j], r[j]);
  }
  for (std::uint64_t number = range.begin; number < range.end; ++number) {
    if (matches(problem, x)) hits.push_back(number);
    for (unsigned j = problem.variable_count; j-- > 0;) {
      if (++r[j] == problem.axes[j].count) r[j] = 0;
      x[j] = value_at(problem.axes[j], r[j]);
      if (r[j] != 0) break;
    }
  }
}

}  // namespace weft::kernels::search
