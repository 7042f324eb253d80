#include "saxpy/bench/host_arrays.hpp"

#include <weft/kernels/saxpy.hpp>

#include <array>
#include <limits>
#include <new>

namespace weft::workloads::axpy {
namespace {

constexpr std::size_t line_bytes = 64;

std::optional<std::string> check_part(const Problem& problem, const Operands& part, std::size_t first_index) {
  constexpr std::size_t piece_floats = 1024;
  std::array<float, piece_floats> room{};
  for (std::size_t index = 0; index < part.chunks(piece_floats); ++index) {
    const Operands piece = part.chunk(index, piece_floats);
    const std::span expected = std::span(room).first(piece.size());
    for (std::size_t pass = 0; pass < problem.passes; ++pass) {
      kernels::saxpy_plain(Problem::a, piece.x, pass == 0 ? piece.y : expected, expected);
    }
    const std::size_t i = std::ranges::mismatch(expected, piece.result).in1 - expected.begin();
    if (i < piece.size()) {
      return describe_wrong_element(first_index + index * piece_floats + i, piece.result[i], expected[i]);
    }
  }
  return std::nullopt;
}

}  // namespace

HostFloats::HostFloats(std::size_t size)
    : data_(static_cast<float*>(std::aligned_alloc(line_bytes, (size * sizeof(float) / line_bytes + 1) * line_bytes)),
            &std::free),
      size_(size) {
  if (!data_) throw std::bad_alloc();
}

HostArrays::HostArrays(const Problem& problem, TaskSystem& tasks)
    : problem_(problem), x_(problem.size), y_(problem.size), result_(problem.size) {
  const auto fill = [problem, x = x_.span(), y = y_.span()](Range range) {
    for (const std::size_t i : range) {
      x[i] = problem.x(i);
      y[i] = problem.y(i);
    }
  };
  tasks.run(blocks(problem.size, task_floats), fill, {.name = "saxpy fill", .writes = {x_.span(), y_.span()}});
  poison(tasks);
}

void HostArrays::poison(TaskSystem& tasks) {
  const auto poison_chunk = [all = operands()](Range range) {
    std::ranges::fill(all.part(range).result, std::numeric_limits<float>::quiet_NaN());
  };
  tasks.run(blocks(problem_.size, task_floats), poison_chunk, {.name = "saxpy poison", .writes = {result_.span()}});
}

std::optional<std::string> HostArrays::check(TaskSystem& tasks) const {
  using Fault = std::optional<std::string>;
  const auto check_chunk = [&](Range range) { return check_part(problem_, operands().part(range), range.first); };
  const auto earlier = [](const Fault& a, const Fault& b) { return a ? a : b; };
  return tasks.reduce(blocks(problem_.size, task_floats), Fault(), check_chunk, earlier,
                      {.name = "saxpy check", .reads = {x_.span(), y_.span(), result_.span()}});
}

}  // namespace weft::workloads::axpy
