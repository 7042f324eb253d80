#include "stencil/bench/on_ranks.hpp"

#include "files/grid_reader.hpp"
#include "stencil/bench/command.hpp"

#include <algorithm>
#include <cstring>

namespace weft::workloads::stencil_workload {
namespace {

using Where = std::source_location;

constexpr int file_tag = 0;

/// What rank 0 tells the others first.
struct Task {
  Sides sides{};
  std::size_t steps = 0;
  std::size_t steps_per_pass = 1;
  std::size_t planes_per_piece = 1;
  ElementType type = ElementType::float32;
};

/// One rank's planes, and their way from the input file and to the output file.
class Holder {
 public:
  Holder(Ranks& ranks, const Task& task)
      : ranks_(ranks),
        task_(task),
        share_(share_of(ranks.rank())),
        cells_(task.type, {share_.sides.begin(), share_.sides.end()}, "this rank's part of the grid") {}

  void lead(GridReader& input, OutputFile& output, const ComputeShare& compute) {
    for_each_piece(0, [&](std::size_t plane, std::size_t count) {
      std::ranges::copy(std::as_const(piece_ = input.read(count)).bytes(), own(plane, count).begin());
    });
    for (int rank = 1; rank < ranks_.size(); ++rank) {
      for_each_piece(rank, [&](std::size_t, std::size_t count) { send((piece_ = input.read(count)).bytes(), rank); });
    }
    piece_ = {};
    // Until now a neighbour's silence was no stall.
    for (int rank = 1; rank < ranks_.size() && share_of(rank).planes != 0; ++rank) send({}, rank);
    if (share_.planes != 0) compute(share_, cells_, task_.steps);
    collect(output);
  }

  void follow(const ComputeShare& compute) {
    if (share_.planes == 0) return;
    const int rank = ranks_.rank();
    for_each_piece(rank, [&](std::size_t plane, std::size_t count) { receive(own(plane, count), 0, "await planes"); });
    receive({}, 0, "await the start");
    compute(share_, cells_, task_.steps);
    for_each_piece(rank, [&](std::size_t plane, std::size_t count) {
      receive({}, 0, "await the turn to write");
      send(own(plane, count), 0);
    });
  }

 private:
  [[nodiscard]] Share share_of(int rank) const { return {task_.sides, rank, ranks_.size(), task_.steps_per_pass}; }

  /// Calls `visit(plane, count)`, where `plane` counts from the rank's first.
  template <class Visit>
  void for_each_piece(int rank, const Visit& visit) const {
    const std::size_t planes = share_of(rank).planes;
    for (std::size_t plane = 0; plane < planes; plane += task_.planes_per_piece) {
      visit(plane, std::min(task_.planes_per_piece, planes - plane));
    }
  }

  [[nodiscard]] std::span<std::byte> own(std::size_t plane, std::size_t count) {
    const std::size_t plane_bytes = share_.plane_cells() * size_of(task_.type);
    return cells_.bytes().subspan((share_.own_begin() + plane) * plane_bytes, count * plane_bytes);
  }

  void send(std::span<const std::byte> bytes, int rank, Where where = Where::current()) {
    ranks_.tasks().wait(ranks_.send(bytes, rank, file_tag, {.name = "stencil file"}, where));
  }
  void receive(std::span<std::byte> bytes, int rank, const char* name, Where where = Where::current()) {
    ranks_.tasks().wait(ranks_.receive(bytes, rank, file_tag, patiently(name), where));
  }

  void collect(OutputFile& output) {
    const Shape shape(task_.sides.begin(), task_.sides.end());
    begin_grid(output, task_.type, shape);
    bool is_finite = true;
    for (int rank = 0; rank < ranks_.size(); ++rank) {
      for_each_piece(rank, [&](std::size_t plane, std::size_t count) {
        if (piece_.shape().front() != count) piece_ = Array(task_.type, {count, shape[1], shape[2]});
        if (rank == 0) {
          std::ranges::copy(own(plane, count), piece_.bytes().begin());
        } else {
          send({}, rank);
          receive(piece_.bytes(), rank, "await the result");
        }
        append_planes(output, piece_, rank == 0 && plane == 0);
        is_finite = is_finite && is_all_finite(piece_);
      });
    }
    ranks_.finish();
    output.commit();
    if (!is_finite) warn_of_overflow(task_.type);
  }

  Ranks& ranks_;
  const Task task_;
  const Share share_;
  Array cells_;
  Array piece_;
};

}  // namespace

void run_on_ranks(const Arguments& arguments, Ranks& ranks, CpuMethod method, const ComputeShare& compute) {
  TaskSystem& tasks = ranks.tasks();
  Task task;
  if (ranks.rank() != 0) {
    tasks.wait(ranks.receive(bytes_of(task), 0, file_tag, patiently("await the grid's shape"), Where::current()));
    return Holder(ranks, task).follow(compute);
  }
  task.steps = steps_of(arguments);
  OutputFile output(arguments.text("--output"));
  GridReader input(arguments.text("--input"), grid_request(arguments));
  std::ranges::copy(input.shape(), task.sides.begin());
  task.planes_per_piece = input.planes_per_piece();
  task.type = input.type();
  task.steps_per_pass = steps_per_pass(task.sides, size_of(task.type), method);
  for (int rank = 1; rank < ranks.size(); ++rank) {
    tasks.wait(ranks.send(bytes_of(task), rank, file_tag, {.name = "send the grid's shape"}, Where::current()));
  }
  Holder(ranks, task).lead(input, output, compute);
}

}  // namespace weft::workloads::stencil_workload
