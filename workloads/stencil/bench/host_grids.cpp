#include "stencil/bench/host_grids.hpp"

#include "interface/errors.hpp"
#include "support/free_memory.hpp"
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
HostGrids<T>::HostGrids(const Case& wanted, TaskSystem& tasks)
    : side_(wanted.size), count_(steps_of<T>(wanted.arguments)) {
  if (side_ > largest_side) {
    throw InputError(fmt::format("--size is the grid's side, and at most {} for stencil, not {}", largest_side, side_));
  }
  require_memory(side_ * side_ * side_, (count_ > 1 ? 4 : 3) * sizeof(T));
  for (Array* grid : {&input_, &output_, &expected_}) *grid = Array(type_of<T>, {side_, side_, side_});

  const std::span<T> input = input_.values<T>();
  const T scale = count_ > unscaled_steps ? small_scale : 1;
  const auto fill = [&](Range plane) {
    for (const std::size_t i : plane) input[i] = scale * (wanted.fill == Fill::ones ? 1 : seeded_value(wanted.seed, i));
  };
  tasks.run(planes(), fill, {.name = "stencil fill", .writes = {input}});

  // The output serves as the spare grid.
  Steps<T> plain(input, expected_.values<T>(), {side_, side_, side_}, count_);
  plain.spare = {std::shared_ptr<void>(), output_.values<T>().data()};
  for (std::size_t step = 0; step < plain.count; ++step) kernels::stencil_plain(plain.whole(step), 0, side_);
}

template <class T>
void HostGrids<T>::poison(TaskSystem& tasks) {
  const std::span<T> output = output_.values<T>();
  const auto fill = [&](Range plane) {
    std::ranges::fill(output.subspan(plane.first, plane.size()), std::numeric_limits<T>::quiet_NaN());
  };
  tasks.run(planes(), fill, {.name = "stencil poison", .writes = {output}});
}

template <class T>
std::optional<std::string> HostGrids<T>::check(TaskSystem& tasks) const {
  const T* const found = output_.values<T>().data();
  const T* const expected = expected_.values<T>().data();
  const std::size_t none = output_.size();
  const auto first_wrong = [&](Range plane) {
    const std::size_t i = std::mismatch(found + plane.first, found + plane.last, expected + plane.first).first - found;
    return i == plane.last ? none : i;
  };
  const std::size_t i = tasks.reduce(planes(), none, first_wrong, std::ranges::min,
                                     {.name = "stencil check", .reads = {output_.bytes(), expected_.bytes()}});
  if (i == none) return std::nullopt;
  return fmt::format("cell [{}][{}][{}] is {}, not {}", i / side_ / side_, i / side_ % side_, i % side_, found[i],
                     expected[i]);
}

template <class T>
Work HostGrids<T>::work() const {
  const auto cells = static_cast<double>(input_.size() * count_);
  return {.bytes = 2 * sizeof(T) * cells, .flops = 6 * cells};
}

template class HostGrids<float>;
template class HostGrids<double>;

}  // namespace weft::workloads::stencil_workload
