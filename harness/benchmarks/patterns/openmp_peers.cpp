#include "benchmarks/patterns/peers.hpp"

namespace weft::workloads::patterns {
namespace {

void static_map(MapLoop::Row row, std::size_t size, int team) {
#pragma omp parallel for simd schedule(static) num_threads(team) firstprivate(row)
  for (std::size_t i = 0; i < size; ++i) row(i);
}

void static_loop(MapLoop& loop, int team) {
  if (loop.rows == 1) return static_map(loop.row(0), loop.size, team);
  // Unless OMP_MAX_ACTIVE_LEVELS allows more, each inner loop stays on its outer thread.
  const int outer = std::min(team, static_cast<int>(loop.rows));
#pragma omp parallel for schedule(static) num_threads(outer)
  for (std::size_t row = 0; row < loop.rows; ++row) static_map(loop.row(row), loop.size, team / outer);
}

void static_loop(SumLoop& loop, int team) {
  const std::uint32_t* const x = loop.input.data();
  const std::size_t size = loop.size;
  std::uint64_t total = 0;
#pragma omp parallel for schedule(static) num_threads(team) firstprivate(x, size) reduction(+ : total)
  for (std::size_t i = 0; i < size; ++i) total += x[i];
  loop.output[0] += total;
}

void task_map(MapLoop::Row row, std::size_t size, int tasks) {
#pragma omp taskloop simd num_tasks(tasks) firstprivate(row)
  for (std::size_t i = 0; i < size; ++i) row(i);
}

/// Tasks let one team share the inner loops too.
void task_loop(MapLoop& loop, int team) {
  const int tasks_a_row = (team - 1) / static_cast<int>(loop.rows) + 1;
#pragma omp parallel for schedule(static) num_threads(team)
  for (std::size_t row = 0; row < loop.rows; ++row) task_map(loop.row(row), loop.size, tasks_a_row);
}

void depend_tasks(Cholesky& graph, int team) {
  [[maybe_unused]] Cell* const tile = graph.output.data();
#pragma omp parallel num_threads(team)
#pragma omp single
  for (std::size_t node = 0; node < graph.nodes(); ++node) {
    [[maybe_unused]] const Cholesky::Task task = graph.tasks[node];
    // NOLINTBEGIN(bugprone-branch-clone): the clauses differ.
    if (task.read_count == 0) {
#pragma omp task depend(inout : tile[task.written]) shared(graph)
      graph.compute(node);
    } else if (task.read_count == 1) {
#pragma omp task depend(in : tile[task.read[0]]) depend(inout : tile[task.written]) shared(graph)
      graph.compute(node);
    } else {
#pragma omp task depend(in : tile[task.read[0]], tile[task.read[1]]) depend(inout : tile[task.written]) shared(graph)
      graph.compute(node);
    }
    // NOLINTEND(bugprone-branch-clone)
  }
}

template <class Problem>
Peer repeating(const char* name, Problem& loop, void (*once)(Problem&, int), std::size_t threads) {
  return {name, [&loop, once, team = static_cast<int>(threads)](const Stopwatch& time) {
            time([&] { loop.repeat([&] { once(loop, team); }); });
          }};
}

}  // namespace

void add_openmp(std::vector<Peer>& peers, AnyProblem problem, std::size_t threads) {
  if (SumLoop* const* sum = std::get_if<SumLoop*>(&problem)) {
    peers.push_back(repeating("OpenMP static", **sum, static_loop, threads));
  } else if (MapLoop* const* map = std::get_if<MapLoop*>(&problem)) {
    peers.push_back(repeating("OpenMP static", **map, static_loop, threads));
    if ((*map)->rows > 1) peers.push_back(repeating("OpenMP taskloop", **map, task_loop, threads));
  } else if (Cholesky* const* graph = std::get_if<Cholesky*>(&problem)) {
    peers.push_back({"OpenMP depend", [graph = *graph, team = static_cast<int>(threads)](const Stopwatch& time) {
                       time([&] { depend_tasks(*graph, team); });
                     }});
  }
}

}  // namespace weft::workloads::patterns
