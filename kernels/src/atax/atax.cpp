#include <weft/kernels/atax.hpp>

#include "vector_dispatch.hpp"

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <array>

HWY_BEFORE_NAMESPACE();
namespace weft::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Rows go together, so that x and the sums are fetched once for all of them and several streams come from memory.
constexpr std::size_t band_rows = 4;
/// A dot product moves from its vector of T to a double after this many vectors.
constexpr std::size_t run_vectors = 128;
/// The processor's own prefetcher stops at the end of a page.
template <class T>
constexpr std::size_t prefetch_distance = 1024 / sizeof(T);

/// sums[lane] += values[lane], in double.
template <class Tag>
HWY_INLINE void add_lanes(Tag d, hn::Vec<Tag> values, double* sums) {
  const hn::Repartition<double, Tag> wide;
  if constexpr (std::is_same_v<hn::TFromD<Tag>, double>) {
    hn::StoreU(hn::LoadU(d, sums) + values, d, sums);
  } else {
    const hn::Half<Tag> half;
    add_lanes(wide, hn::PromoteTo(wide, hn::LowerHalf(half, values)), sums);
    add_lanes(wide, hn::PromoteTo(wide, hn::UpperHalf(half, values)), sums + hn::Lanes(wide));
  }
}

/// One pass along the columns. It takes the dot products of `Dotted` rows with x, and meanwhile adds `Added` other
/// rows to the sums, so that the work on rows that are in the cache hides behind the wait for those that are not.
template <class T, std::size_t Dotted, std::size_t Added>
struct Pass {
  MatrixView<T> a;
  const T* x = nullptr;
  double* sums = nullptr;
  std::size_t first_dotted = 0;
  double* dots = nullptr;
  std::size_t first_added = 0;
  const double* weights = nullptr;  ///< It may be `dots`.

  HWY_INLINE void run() const {
    using Tag = hn::ScalableTag<T>;
    const Tag d;
    constexpr std::size_t lanes = hn::MaxLanes(Tag());
    const MatrixView<T> rows = a;
    const T* const dotted = rows.row(first_dotted);
    const T* const added = rows.row(first_added);
    const T* const factors = x;
    double* const to = sums;
    std::array<T, Added> weight{};
    std::array<double, Dotted> dot{};
    for (std::size_t r = 0; r != Added; ++r) weight[r] = static_cast<T>(weights[r]);

    std::size_t j = 0;
    for (const std::size_t whole = rows.columns - rows.columns % lanes; j < whole;) {
      hn::Vec<Tag> products[band_rows];
      for (auto& product : products) product = hn::Zero(d);
      for (const std::size_t end = std::min(whole, j + run_vectors * lanes); j < end; j += lanes) {
        for (std::size_t r = 0; r != Dotted; ++r) {
          __builtin_prefetch(dotted + r * rows.stride + j + prefetch_distance<T>);
          products[r] = products[r] + hn::LoadU(d, dotted + r * rows.stride + j) * hn::LoadU(d, factors + j);
        }
        if constexpr (Added > 0) {
          auto sum = hn::LoadU(d, added + j) * hn::Set(d, weight[0]);
          for (std::size_t r = 1; r < Added; ++r)
            sum = sum + hn::LoadU(d, added + r * rows.stride + j) * hn::Set(d, weight[r]);
          add_lanes(d, sum, to + j);
        }
      }
      for (std::size_t r = 0; r != Dotted; ++r) dot[r] += hn::GetLane(hn::SumOfLanes(d, products[r]));
    }
    for (; j < rows.columns; ++j) {
      for (std::size_t r = 0; r != Dotted; ++r) dot[r] += dotted[r * rows.stride + j] * factors[j];
      T sum = 0;
      for (std::size_t r = 0; r != Added; ++r) sum += added[r * rows.stride + j] * weight[r];
      if constexpr (Added > 0) to[j] += sum;
    }
    for (std::size_t r = 0; r != Dotted; ++r) dots[r] = dot[r];
  }
};

template <class T>
void multiply(MatrixView<T> a, const T* x, double* dots) {
  std::size_t i = 0;
  for (; i + band_rows <= a.rows; i += band_rows) {
    Pass<T, band_rows, 0>{.a = a, .x = x, .first_dotted = i, .dots = &dots[i]}.run();
  }
  for (; i < a.rows; ++i) Pass<T, 1, 0>{.a = a, .x = x, .first_dotted = i, .dots = &dots[i]}.run();
}

template <class T>
void add_weighted(MatrixView<T> a, const double* weights, double* sums) {
  std::size_t i = 0;
  for (; i + band_rows <= a.rows; i += band_rows) {
    Pass<T, 0, band_rows>{.a = a, .sums = sums, .first_added = i, .weights = &weights[i]}.run();
  }
  for (; i < a.rows; ++i) Pass<T, 0, 1>{.a = a, .sums = sums, .first_added = i, .weights = &weights[i]}.run();
}

template <class T>
void multiply_and_add(MatrixView<T> a, const T* x, double* sums) {
  std::array<double, band_rows> dots{};
  std::size_t i = 0;  // The first row of the band whose dot products are known.
  multiply(a.row_range(0, std::min(a.rows, band_rows)), x, dots.data());
  for (; i + 2 * band_rows <= a.rows; i += band_rows) {
    Pass<T, band_rows, band_rows>{a, x, sums, i + band_rows, dots.data(), i, dots.data()}.run();
  }
  const std::size_t rest = std::min(a.rows, i + band_rows);
  add_weighted(a.row_range(i, rest), dots.data(), sums);
  multiply(a.row_range(rest, a.rows), x, dots.data());
  add_weighted(a.row_range(rest, a.rows), dots.data(), sums);
}

}  // namespace
}  // namespace weft::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::kernels {

template <class T>
void multiply_rows(MatrixView<T> a, std::span<const T> x, std::span<double> dots, InstructionSet set) noexcept {
  WEFT_VERSION_FOR(set, multiply<T>)(a, x.data(), dots.data());
}

template <class T>
void add_weighted_rows(MatrixView<T> a, std::span<const double> weights, std::span<double> sums,
                       InstructionSet set) noexcept {
  WEFT_VERSION_FOR(set, add_weighted<T>)(a, weights.data(), sums.data());
}

template <class T>
void add_atax(MatrixView<T> a, std::span<const T> x, std::span<double> sums, InstructionSet set) noexcept {
  WEFT_VERSION_FOR(set, multiply_and_add<T>)(a, x.data(), sums.data());
}

template void add_atax(MatrixView<float>, std::span<const float>, std::span<double>, InstructionSet) noexcept;
template void add_atax(MatrixView<double>, std::span<const double>, std::span<double>, InstructionSet) noexcept;
template void multiply_rows(MatrixView<float>, std::span<const float>, std::span<double>, InstructionSet) noexcept;
template void multiply_rows(MatrixView<double>, std::span<const double>, std::span<double>, InstructionSet) noexcept;
template void add_weighted_rows(MatrixView<float>, std::span<const double>, std::span<double>, InstructionSet) noexcept;
template void add_weighted_rows(MatrixView<double>, std::span<const double>, std::span<double>,
                                InstructionSet) noexcept;

}  // namespace weft::kernels
#endif
