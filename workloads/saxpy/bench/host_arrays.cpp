#include "saxpy/bench/host_arrays.hpp"

#include <weft/kernels/saxpy.hpp>

#include <array>

namespace weft::workloads::axpy {
namespace {

Fault check_part(const Problem& problem, const Operands& part, std::size_t first_index) {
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

Operands host_arrays(Fixture& fixture, const Problem& problem) {
  return {fixture.input(problem.size, [=](std::size_t i) { return problem.x(i); }),
          fixture.input(problem.size, [=](std::size_t i) { return problem.y(i); }),
          fixture.output<float>(problem.size)};
}

Fault check_on_host(TaskSystem& tasks, const Problem& problem, const Operands& all) {
  const auto check_chunk = [&](Range range) { return check_part(problem, all.part(range), range.first); };
  const auto earlier = [](const Fault& a, const Fault& b) { return a ? a : b; };
  return tasks.reduce(blocks(problem.size, task_floats), Fault(), check_chunk, earlier,
                      {.name = "saxpy check", .reads = {all.x, all.y, all.result}});
}

}  // namespace weft::workloads::axpy
