#include "atax/bench/benchmarks.hpp"
#include "atax/bench/openmp_loop.hpp"
#include "atax/bench/problem.hpp"
#include "atax/cpu_atax.hpp"
#include "files/array.hpp"
#include "support/benchmark_parts.hpp"
#include "support/cpu_peer.hpp"
#include "support/free_memory.hpp"
#include "support/launch_and_sync.hpp"
#include "support/timing.hpp"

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

template <class T>
class CpuBenchmark final : public Benchmark {
 public:
  CpuBenchmark(const Case& wanted, const Problem& problem, TaskSystem& tasks)
      : problem_(problem),
        threads_(wanted.threads),
        a_(type_of<T>, {problem.rows, problem.columns}),
        x_(problem.columns),
        y_(problem.columns),
        atax_({a_.values<T>(), x_, y_}, method_named(wanted.algorithm), threads_),
        answer_(problem) {
    fill(tasks);
  }

  void poison(Context& /*context*/) override { poison_with_nan(y_); }
  std::optional<std::string> check(Context& /*context*/) override { return answer_.check(y_, sums_); }
  [[nodiscard]] Work work() const override { return work_of(problem_, sizeof(T)); }

  Sample run(Context& context) override {
    TaskSystem& tasks = context.tasks;
    Sample sample;
    launch_and_sync(
        tasks, [&] { sample = timed(Sums::bounded, [&] { fill(tasks); }, [&] { tasks.wait(atax_.launch(tasks)); }); });
    return sample;
  }

  std::vector<Reference> references(Variant variant) override {
    const CpuPeer peer(variant, threads_);
    const auto loop = [peer](std::size_t count, const RangeBody& body) { peer.for_ranges(count, body); };
    std::vector<Reference> all{
        reference(peer.running("plain loops"), loop, variant == Variant::serial ? 1 : 2 * threads_)};
    if (const RangeLoop openmp = openmp_loop(threads_); openmp && peer.is_tbb()) {
      all.push_back(reference("plain loops on OpenMP", openmp, threads_));
    }
    return all;
  }

 private:
  Sample timed(Sums sums, const std::function<void()>& initialise, const std::function<void()>& compute) {
    sums_ = sums;
    Sample sample;
    if (problem_.values == Values::dataset) sample.details.emplace_back(init_detail, wall_ms(initialise));
    sample.ms = wall_ms(compute);
    return sample;
  }

  void fill_rows(std::size_t begin, std::size_t end) {
    problem_.fill_rows(begin, a_.values<T>().subspan(begin * problem_.columns, (end - begin) * problem_.columns));
  }

  void fill(TaskSystem& tasks) {
    const std::size_t rows = problem_.rows;
    const std::size_t count = std::min(rows, a_.size() / least_parallel_elements + 1);
    problem_.fill_x<T>(x_);
    tasks.run(count, [&](std::size_t i) { fill_rows(rows * i / count, rows * (i + 1) / count); },
              {.name = "atax fill", .writes = {a_.bytes()}});
  }

  /// Each part of the rows has sums of its own, as in a reduction, and they are added up at the end.
  Reference reference(std::string name, const RangeLoop& loop, std::size_t most_parts) {
    const std::size_t parts = std::clamp<std::size_t>(problem_.rows, 1, most_parts);
    const std::size_t stride = problem_.columns + 128 / sizeof(T);
    if (part_sums_.size() < parts * stride) {
      require_memory(parts * stride, sizeof(T));
      part_sums_.resize(parts * stride);
    }
    const RangeBody add_parts = [this, parts, stride](std::size_t begin, std::size_t end) {
      const kernels::MatrixView<T> a{a_.values<T>().data(), problem_.rows, problem_.columns};
      for (std::size_t part = begin; part < end; ++part) {
        T* const sums = &part_sums_[part * stride];
        std::fill_n(sums, a.columns, 0);
        add_rows_plainly(a.row_range(a.rows * part / parts, a.rows * (part + 1) / parts), x_.data(), sums);
      }
    };
    const RangeBody add_up = [this, parts, stride](std::size_t begin, std::size_t end) {
      std::copy(&part_sums_[begin], &part_sums_[end], y_.data() + begin);
      for (std::size_t part = 1; part < parts; ++part) {
        for (std::size_t j = begin; j < end; ++j) y_[j] += part_sums_[part * stride + j];
      }
    };
    const auto initialise = [this, loop] {
      problem_.fill_x<T>(x_);
      loop(problem_.rows, [this](std::size_t begin, std::size_t end) { fill_rows(begin, end); });
    };
    const auto compute = [=, columns = problem_.columns] {
      loop(parts, add_parts);
      if (parts * columns <= least_parallel_elements) return add_up(0, columns);
      loop(columns, add_up);
    };
    return {std::move(name), [this, initialise, compute] { return timed(Sums::running, initialise, compute); }};
  }

  Problem problem_;
  std::size_t threads_;
  Array a_;
  std::vector<T> x_;
  std::vector<T> y_;
  CpuAtax<T> atax_;
  Answer<T> answer_;
  std::vector<T> part_sums_;   ///< The references'.
  Sums sums_ = Sums::bounded;  ///< Of the side that ran last.
};

}  // namespace

std::unique_ptr<Benchmark> make_cpu_benchmark(const Case& wanted, Context& context) {
  const Problem problem = problem_of(wanted);
  const bool is_double = wanted.type == "double";
  // The vectors and the answer take about as much as eight rows.
  require_memory((problem.rows + 8) * problem.columns, is_double ? sizeof(double) : sizeof(float));
  return make_float_or_double<CpuBenchmark>(wanted, wanted, problem, context.tasks);
}

}  // namespace weft::workloads::atax_workload
