#include "atax/bench/benchmarks.hpp"
#include "atax/bench/openmp_loop.hpp"
#include "atax/bench/problem.hpp"
#include "atax/cpu_atax.hpp"

#include <algorithm>

namespace weft::workloads::atax_workload {
namespace {

constexpr std::size_t least_parallel_elements = std::size_t{1} << 15;

/// The references' body. It too reads each row from memory once.
template <class T>
void add_rows_plainly(kernels::MatrixView<T> a, const T* x, T* sums) {
  for (std::size_t i = 0; i < a.rows; ++i) {
    const T* const row = a.row(i);
    T dot = 0;
#pragma omp simd reduction(+ : dot)
    for (std::size_t j = 0; j < a.columns; ++j) dot += row[j] * x[j];
#pragma omp simd
    for (std::size_t j = 0; j < a.columns; ++j) sums[j] += row[j] * dot;
  }
}

/// Each part of the rows has sums of its own, as in a reduction, and they are added up at the end.
template <class T>
auto plain_product(const Operands<T>& all, const RangeLoop& loop, std::size_t most_parts, std::vector<T>* part_sums) {
  const kernels::MatrixView<T> a = all.matrix();
  const std::size_t parts = std::clamp<std::size_t>(a.rows, 1, most_parts);
  const std::size_t stride = a.columns + 128 / sizeof(T);
  if (part_sums->size() < parts * stride) {
    require_memory(parts * stride, sizeof(T));
    part_sums->resize(parts * stride);
  }
  const RangeBody add_parts = [=](std::size_t begin, std::size_t end) {
    for (std::size_t part = begin; part < end; ++part) {
      T* const sums = part_sums->data() + part * stride;
      std::fill_n(sums, a.columns, 0);
      add_rows_plainly(a.row_range(a.rows * part / parts, a.rows * (part + 1) / parts), all.x.data(), sums);
    }
  };
  const RangeBody add_up = [=](std::size_t begin, std::size_t end) {
    const T* const sums = part_sums->data();
    std::copy(sums + begin, sums + end, all.y.data() + begin);
    for (std::size_t part = 1; part < parts; ++part) {
      for (std::size_t j = begin; j < end; ++j) all.y[j] += sums[part * stride + j];
    }
  };
  return [=] {
    loop(parts, add_parts);
    if (parts * a.columns <= least_parallel_elements) return add_up(0, a.columns);
    loop(a.columns, add_up);
  };
}

template <class T>
Parts on_cpu(Fixture& fixture) {
  const Problem problem = problem_of(fixture.wanted);
  require_memory((problem.rows + 8) * problem.columns, sizeof(T));  // The vectors and the answer take about eight rows.
  const auto a = fixture.array<T>(problem.rows * problem.columns);
  const auto x = fixture.array<T>(problem.columns);
  const Operands<T> all{a, x, fixture.output<T>(problem.columns)};
  const auto* const atax =
      fixture.make<CpuAtax<T>>(all, method_named(fixture.wanted.algorithm), fixture.wanted.threads);
  const auto* const answer = fixture.make<Answer<T>>(problem);

  const auto fill_by = [=](const RangeLoop& loop) {
    problem.fill_x<T>(x);
    loop(problem.rows, [&](std::size_t begin, std::size_t end) {
      problem.fill_rows(begin, a.subspan(begin * problem.columns, (end - begin) * problem.columns));
    });
  };
  const auto fill = [=](TaskSystem& tasks) {
    fill_by([&](std::size_t rows, const RangeBody& body) {
      tasks.run(blocks(rows), [&](Range some) { body(some.first, some.last); }, {.name = "fill", .writes = {a}});
    });
  };
  fill(fixture.tasks);

  const auto timed = [=](const std::function<void()>& initialise, const std::function<void()>& compute) {
    Sample sample;
    if (problem.values == Values::dataset) sample.details.emplace_back(init_detail, wall_ms(initialise));
    sample.ms = wall_ms(compute);
    return sample;
  };
  const auto run = [=](Context& context) {
    TaskSystem& tasks = context.tasks;
    Sample sample;
    launch_and_sync(tasks, [&] { sample = timed([&] { fill(tasks); }, [&] { tasks.wait(atax->launch(tasks)); }); });
    return sample;
  };
  const auto on_peer = [=, part_sums = fixture.make<std::vector<T>>()](const CpuPeer& peer) {
    std::vector<Reference> references;
    const auto add = [&](const std::string& name, const RangeLoop& loop, std::size_t parts) {
      references.push_back(
          {name, std::bind_front(timed, std::bind_front(fill_by, loop), plain_product(all, loop, parts, part_sums))});
    };
    add(peer.running("plain loops"), std::bind_front(&CpuPeer::for_ranges, peer),
        peer.is_serial() ? 1 : 2 * peer.threads());
    if (const RangeLoop openmp = openmp_loop(peer.threads()); openmp && peer.is_tbb())
      add(openmp_reference, openmp, peer.threads());
    return references;
  };
  const auto check = [=, reference = fixture.last_reference()](Context&) {
    return answer->check(all.y, reference->empty() ? Sums::bounded : Sums::running);
  };
  return {.run = run, .check = check, .on_peer = on_peer, .work = work_of(problem, sizeof(T))};
}

}  // namespace

MakeBenchmark cpu_maker() { return by_type({{"float", maker(on_cpu<float>)}, {"double", maker(on_cpu<double>)}}); }

}  // namespace weft::workloads::atax_workload
