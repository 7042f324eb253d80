#include "saxpy/host_arrays.hpp"

#include <weft/kernels/saxpy.hpp>

#include <array>
#include <limits>
#include <new>
#include <vector>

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
  const auto fill = [problem, x = x_.span(), y = y_.span()](std::size_t task) {
    for (std::size_t i = task * task_floats; i < std::min(problem.size, (task + 1) * task_floats); ++i) {
      x[i] = problem.x(i);
      y[i] = problem.y(i);
    }
  };
  tasks.run(operands().chunks(task_floats), fill, {.name = "saxpy fill", .writes = {x_.span(), y_.span()}});
  poison(tasks);
}

void HostArrays::poison(TaskSystem& tasks) {
  const auto poison_chunk = [all = operands()](std::size_t task) {
    std::ranges::fill(all.chunk(task, task_floats).result, std::numeric_limits<float>::quiet_NaN());
  };
  tasks.run(operands().chunks(task_floats), poison_chunk, {.name = "saxpy poison", .writes = {result_.span()}});
}

std::optional<std::string> HostArrays::check(TaskSystem& tasks) const {
  std::vector<std::optional<std::string>> faults(operands().chunks(task_floats));
  const auto check_chunk = [&](std::size_t task) {
    faults[task] = check_part(problem_, operands().chunk(task, task_floats), task * task_floats);
  };
  tasks.run(faults.size(), check_chunk,
            {.name = "saxpy check", .reads = {x_.span(), y_.span(), result_.span()}, .writes = {faults}});
  const auto first = std::ranges::find_if(faults, [](const auto& fault) { return fault.has_value(); });
  return first == faults.end() ? std::nullopt : *first;
}

}  // namespace weft::workloads::axpy
