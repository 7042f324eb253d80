#include "stencil/host_grids.hpp"

#include "interface/errors.hpp"
#include "support/free_memory.hpp"
#include "support/seeded_value.hpp"

#include <fmt/core.h>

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
  for_planes(tasks, {.name = "stencil fill", .writes = {input}}, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) {
      input[i] = scale * (wanted.fill == Fill::ones ? 1 : seeded_value(wanted.seed, i));
    }
  });

  // The output serves as the spare grid.
  Steps<T> plain(input, expected_.values<T>(), {side_, side_, side_}, count_);
  plain.spare = {std::shared_ptr<void>(), output_.values<T>().data()};
  for (std::size_t step = 0; step < plain.count; ++step) kernels::stencil_plain(plain.whole(step), 0, side_);
}

template <class T>
void HostGrids<T>::for_planes(TaskSystem& tasks, const LaunchOptions& options,
                              const std::function<void(std::size_t, std::size_t)>& body) const {
  const std::size_t cells = side_ * side_;
  tasks.run(side_, [&](std::size_t plane) { body(plane * cells, (plane + 1) * cells); }, options);
}

template <class T>
void HostGrids<T>::poison(TaskSystem& tasks) {
  const std::span<T> output = output_.values<T>();
  for_planes(tasks, {.name = "stencil poison", .writes = {output}}, [&](std::size_t first, std::size_t end) {
    std::ranges::fill(output.subspan(first, end - first), std::numeric_limits<T>::quiet_NaN());
  });
}

template <class T>
std::optional<std::string> HostGrids<T>::check(TaskSystem& tasks) const {
  const T* const found = output_.values<T>().data();
  const T* const expected = expected_.values<T>().data();
  std::vector<std::optional<std::size_t>> faults(side_);
  for_planes(tasks, {.name = "stencil check", .reads = {output_.bytes(), expected_.bytes()}, .writes = {faults}},
             [&](std::size_t first, std::size_t end) {
               const T* const wrong = std::mismatch(found + first, found + end, expected + first).first;
               if (wrong != found + end) faults[first / side_ / side_] = wrong - found;
             });
  for (const auto& i : faults) {
    if (!i) continue;
    return fmt::format("cell [{}][{}][{}] is {}, not {}", *i / side_ / side_, *i / side_ % side_, *i % side_, found[*i],
                       expected[*i]);
  }
  return std::nullopt;
}

template <class T>
Work HostGrids<T>::work() const {
  const auto cells = static_cast<double>(input_.size() * count_);
  return {.bytes = 2 * sizeof(T) * cells, .flops = 6 * cells};
}

template class HostGrids<float>;
template class HostGrids<double>;

}  // namespace weft::workloads::stencil_workload
