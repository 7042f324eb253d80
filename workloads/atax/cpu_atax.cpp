#include "atax/cpu_atax.hpp"
#include "support/declared.hpp"

#include <weft/kernels/detail/rounding.hpp>
#include <weft/workloads/atax.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <functional>

namespace weft::workloads {
namespace atax_workload {
namespace {

/// Less than this is not worth a task.
constexpr std::size_t task_elements = std::size_t{1} << 15;
/// A task that takes whole rows has sums of its own, which fewer rows would not pay for.
constexpr std::size_t least_task_rows = 16;
/// Eight longer rows, with x and the sums, outgrow a core's own cache.
constexpr std::size_t longest_row_bytes = std::size_t{128} << 10;
constexpr std::size_t least_slice_columns = 2048;
/// A task's part of a panel, which should still be in its core's cache one launch later.
constexpr std::size_t panel_slice_bytes = std::size_t{512} << 10;
constexpr std::size_t most_panel_rows = 256;
/// Keeps the sums of two tasks off one pair of cache lines.
constexpr std::size_t line_doubles = 16;

using kernels::divided_up;
using kernels::rounded_up;

enum class Split : std::uint8_t {
  rows,     ///< A task takes whole rows, into sums of its own.
  columns,  ///< A task takes a slice of the columns, in a panel of rows. The slices' dot products meet between
            ///< launches.
  atomic,   ///< A task takes a row, and all add to the same sums.
};

}  // namespace

template <class T>
struct CpuAtax<T>::Plan {
  Plan(const Operands<T>& arrays, Method method, std::size_t threads) : operands(arrays), a(arrays.matrix()) {
    const bool is_wide = a.columns * sizeof(T) > longest_row_bytes || a.rows < least_task_rows * threads;
    if (method == Method::atomic) {
      split = Split::atomic;
    } else if (is_wide && a.columns >= 2 * least_slice_columns && a.rows > 0) {
      split = Split::columns;
      slice_columns = rounded_up(std::max(least_slice_columns, divided_up(a.columns, threads)), line_doubles);
      slices = divided_up(a.columns, slice_columns);
      panel_rows = std::min(most_panel_rows, rounded_up(panel_slice_bytes / sizeof(T) / slice_columns + 1, 4));
    } else {
      parts =
          std::clamp<std::size_t>(std::min(arrays.a.size() / task_elements, a.rows / least_task_rows), 1, 2 * threads);
    }
    part_stride = rounded_up(a.columns, line_doubles) + line_doubles;
    scratch = std::make_unique_for_overwrite<double[]>(parts * part_stride + 2 * slices * panel_rows);
  }

  [[nodiscard]] std::span<double> sums(std::size_t part) const {
    return {scratch.get() + part * part_stride, a.columns};
  }
  /// A panel's dot products, slice after slice. Two buffers take turns.
  [[nodiscard]] std::span<double> dots(std::size_t panel) const {
    return {scratch.get() + parts * part_stride + panel % 2 * slices * panel_rows, slices * panel_rows};
  }
  [[nodiscard]] std::size_t panels() const { return divided_up(a.rows, panel_rows); }

  void add_part(std::size_t part) const {
    std::ranges::fill(sums(part), 0);
    kernels::add_atax(a.row_range(a.rows * part / parts, a.rows * (part + 1) / parts), operands.x, sums(part));
  }

  /// Adds the panel before `panel` to the slice's sums, then takes the slice's dot products of `panel`.
  void advance_slice(std::size_t panel, std::size_t slice) const {
    const std::size_t first = slice * slice_columns;
    const kernels::MatrixView<T> own = a.column_range(first, std::min(a.columns, first + slice_columns));
    const auto rows_of = [&](std::size_t index) {
      return own.row_range(index * panel_rows, std::min(a.rows, (index + 1) * panel_rows));
    };
    const std::span<double> own_sums = sums(0).subspan(first, own.columns);
    if (panel == 0) {
      std::ranges::fill(own_sums, 0);
    } else {
      const kernels::MatrixView<T> rows = rows_of(panel - 1);
      std::array<double, most_panel_rows> weights{};
      for (std::size_t other = 0; other < slices; ++other) {
        for (std::size_t i = 0; i < rows.rows; ++i) weights[i] += dots(panel - 1)[other * panel_rows + i];
      }
      kernels::add_weighted_rows(rows, weights, own_sums);
    }
    if (panel == panels()) return;
    kernels::multiply_rows(rows_of(panel), operands.x.subspan(first, own.columns),
                           dots(panel).subspan(slice * panel_rows, panel_rows));
  }

  void add_row_atomically(std::size_t i) const {
    double dot = 0;
    for (std::size_t j = 0; j < a.columns; ++j) dot += double{a.row(i)[j]} * operands.x[j];
    for (std::size_t j = 0; j < a.columns; ++j) {
      std::atomic_ref(sums(0)[j]).fetch_add(a.row(i)[j] * dot, std::memory_order_relaxed);
    }
  }

  [[nodiscard]] std::size_t total_columns() const {
    return rounded_up(divided_up(task_elements / 2, parts), line_doubles);
  }
  void write_totals(std::size_t task) const {
    const std::size_t first = task * total_columns();
    const std::size_t end = std::min(a.columns, first + total_columns());
    double* const total = sums(0).data();
    for (std::size_t part = 1; part < parts; ++part) {
      const double* const other = sums(part).data();
      for (std::size_t j = first; j < end; ++j) total[j] += other[j];
    }
    for (std::size_t j = first; j < end; ++j) operands.y[j] = static_cast<T>(total[j]);
  }

  Operands<T> operands;
  kernels::MatrixView<T> a;
  Split split = Split::rows;
  std::size_t parts = 1;  ///< Sets of sums.
  std::size_t part_stride = 0;
  std::size_t slices = 0;
  std::size_t slice_columns = 0;
  std::size_t panel_rows = 0;
  std::unique_ptr<double[]> scratch;
};

template <class T>
CpuAtax<T>::CpuAtax(const Operands<T>& operands, Method method, std::size_t threads)
    : plan_(std::make_shared<const Plan>(operands, method, threads)) {}

template <class T>
Launch CpuAtax<T>::launch(TaskSystem& tasks, const LaunchOptions& options, std::source_location where) const {
  const Plan& plan = *plan_;
  const Operands<T>& arrays = plan.operands;
  LaunchOptions next{.after = options.after, .priority = options.priority, .reads = {arrays.a, arrays.x}};
  Launch last;
  // The scratch is not declared: an unrelated call may get its address next, and would seem to lack an edge.
  const auto then = [&](const char* step, std::size_t count, std::function<void(const Plan&, std::size_t)> task) {
    next.name = (options.name.empty() ? "atax" : options.name) + step;
    last = tasks.launch(count, [kept = plan_, task = std::move(task)](std::size_t i) { task(*kept, i); }, next, where);
    next.after = {last};
  };

  if (plan.split == Split::rows) {
    then(" rows", plan.parts, &Plan::add_part);
  } else if (plan.split == Split::columns) {
    for (std::size_t panel = 0; panel <= plan.panels(); ++panel) {
      then(" panel", plan.slices, [panel](const Plan& kept, std::size_t slice) { kept.advance_slice(panel, slice); });
    }
  } else {
    then(" clear", 1, [](const Plan& kept, std::size_t) { std::ranges::fill(kept.sums(0), 0); });
    then(" rows", plan.a.rows, &Plan::add_row_atomically);
  }
  next.reads = options.reads;
  next.writes = options.writes;
  next.writes.emplace_back(arrays.y);
  then(" totals", divided_up(plan.a.columns, plan.total_columns()), &Plan::write_totals);
  return last;
}

template class CpuAtax<float>;
template class CpuAtax<double>;

}  // namespace atax_workload

Launch atax(TaskSystem& tasks, std::span<const float> a, std::span<const float> x, std::span<float> y,
            const LaunchOptions& options, std::source_location where) {
  using namespace atax_workload;
  return as_one(tasks, options, {a, x}, {y}, where, [&](const LaunchOptions& own) {
    return CpuAtax<float>({a, x, y}, Method::tuned, tasks.threads()).launch(tasks, own, where);
  });
}

Launch atax(TaskSystem& tasks, std::span<const double> a, std::span<const double> x, std::span<double> y,
            const LaunchOptions& options, std::source_location where) {
  using namespace atax_workload;
  return as_one(tasks, options, {a, x}, {y}, where, [&](const LaunchOptions& own) {
    return CpuAtax<double>({a, x, y}, Method::tuned, tasks.threads()).launch(tasks, own, where);
  });
}

}  // namespace weft::workloads
