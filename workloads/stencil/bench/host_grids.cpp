#include "stencil/bench/host_grids.hpp"

#include "files/array.hpp"
#include "interface/errors.hpp"
#include "support/seeded_value.hpp"

#include <fmt/format.h>

#include <limits>

namespace weft::workloads::stencil_workload {
namespace {

constexpr std::size_t largest_side = 10'000;

// Values may grow 4.8-fold in a step, and once they have overflowed there is nothing left to check. So many steps start
// from small values, and still more are refused.
constexpr std::size_t unscaled_steps = 50;
constexpr float small_scale = 0x1p-100F;
template <class T>
constexpr std::size_t most_finite_steps = sizeof(T) == sizeof(float) ? 100 : 490;

template <class T>
std::size_t steps_of(const Arguments& arguments) {
  if (!arguments.has("--steps")) return 1;
  const std::uint64_t steps = arguments.whole("--steps", 1, std::numeric_limits<std::uint64_t>::max());
  if (steps <= most_finite_steps<T>) return steps;
  throw InputError(fmt::format("--steps must be at most {} for {}: beyond that the values overflow",
                               most_finite_steps<T>, type_name(type_of<T>)));
}

}  // namespace

template <class T>
HostGrids<T> HostGrids<T>::in(Fixture& fixture) {
  const Case& wanted = fixture.wanted;
  const std::size_t side = wanted.size;
  const std::size_t count = steps_of<T>(wanted.arguments);
  if (side > largest_side) {
    throw InputError(fmt::format("--size is the grid's side, and at most {} for stencil, not {}", largest_side, side));
  }
  require_memory(side * side * side, (count > 1 ? 4 : 3) * sizeof(T));
  const T scale = count > unscaled_steps ? small_scale : 1;
  const auto input = fixture.input(side * side * side, [&](std::size_t i) -> T {
    return scale * (wanted.fill == Fill::ones ? 1 : seeded_value(wanted.seed, i));
  });
  const Steps<T> steps(input, fixture.output<T>(input.size()), {side, side, side}, count);

  Steps<T> plain(input, fixture.array<T>(input.size()), {side, side, side}, count);
  plain.spare = {std::shared_ptr<void>(), steps.output.data()};
  for (std::size_t step = 0; step < plain.count; ++step) kernels::stencil_plain(plain.whole(step), 0, side);
  return {steps, plain.output};
}

template <class T>
Fault HostGrids<T>::check(TaskSystem& tasks) const {
  const T* const found = steps.output.data();
  const std::size_t none = expected.size();
  const auto first_wrong = [&](Range part) {
    const std::size_t i = std::mismatch(found + part.first, found + part.last, &expected[part.first]).first - found;
    return i == part.last ? none : i;
  };
  const std::size_t i = tasks.reduce(blocks(none), none, first_wrong, std::ranges::min,
                                     {.name = "stencil check", .reads = {steps.output, expected}});
  if (i == none) return std::nullopt;
  const std::size_t side = steps.sides[0];
  return fmt::format("cell [{}][{}][{}] is {}, not {}", i / side / side, i / side % side, i % side, found[i],
                     expected[i]);
}

template <class T>
Work HostGrids<T>::work() const {
  const auto cells = static_cast<double>(expected.size() * steps.count);
  return {.bytes = 2 * sizeof(T) * cells, .flops = 6 * cells};
}

template struct HostGrids<float>;
template struct HostGrids<double>;

}  // namespace weft::workloads::stencil_workload
