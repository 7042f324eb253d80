#include <weft/kernels/atax.hpp>

#include "simd/vectors.hpp"

#include <algorithm>
#include <array>

namespace weft::kernels {
namespace {

/// Rows go together, so that x and the sums are fetched once for all of them and several streams come from memory.
constexpr std::size_t band_rows = 4;
/// A dot product moves from its vector of T to a double after this many vectors.
constexpr std::size_t run_vectors = 128;
/// The processor's own prefetcher stops at the end of a page.
template <class T>
constexpr std::size_t prefetch_distance = 1024 / sizeof(T);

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

  template <class V>
  WEFT_INLINED void run(V /*vectors*/) const {
    using Sums = Vectors<double, V::lanes * sizeof(double)>;
    const MatrixView<T> rows = a;
    const T* const dotted = rows.row(first_dotted);
    const T* const added = rows.row(first_added);
    const T* const factors = x;
    double* const to = sums;
    std::array<T, Added> weight{};
    std::array<double, Dotted> dot{};
    for (std::size_t r = 0; r != Added; ++r) weight[r] = static_cast<T>(weights[r]);

    std::size_t j = 0;
    for (const std::size_t whole = rows.columns - rows.columns % V::lanes; j < whole;) {
      typename V::Vector products[band_rows] = {};
      for (const std::size_t end = std::min(whole, j + run_vectors * V::lanes); j < end; j += V::lanes) {
        for (std::size_t r = 0; r != Dotted; ++r) {
          __builtin_prefetch(dotted + r * rows.stride + j + prefetch_distance<T>);
          products[r] += *V::at(dotted + r * rows.stride + j) * *V::at(factors + j);
        }
        if constexpr (Added > 0) {
          typename V::Vector sum = *V::at(added + j) * weight[0];
          for (std::size_t r = 1; r < Added; ++r) sum += *V::at(added + r * rows.stride + j) * weight[r];
          *Sums::at(to + j) += __builtin_convertvector(sum, typename Sums::Vector);
        }
      }
      for (std::size_t r = 0; r != Dotted; ++r) dot[r] += V::total(products[r]);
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

}  // namespace

template <class T>
void multiply_rows(MatrixView<T> a, std::span<const T> x, std::span<double> dots, InstructionSet set) noexcept {
  with_vectors<T>(set, [&](auto vectors) WEFT_INLINED {
    std::size_t i = 0;
    for (; i + band_rows <= a.rows; i += band_rows) {
      Pass<T, band_rows, 0>{.a = a, .x = x.data(), .first_dotted = i, .dots = &dots[i]}.run(vectors);
    }
    for (; i < a.rows; ++i) Pass<T, 1, 0>{.a = a, .x = x.data(), .first_dotted = i, .dots = &dots[i]}.run(vectors);
  });
}

template <class T>
void add_weighted_rows(MatrixView<T> a, std::span<const double> weights, std::span<double> sums,
                       InstructionSet set) noexcept {
  with_vectors<T>(set, [&](auto vectors) WEFT_INLINED {
    std::size_t i = 0;
    for (; i + band_rows <= a.rows; i += band_rows) {
      Pass<T, 0, band_rows>{.a = a, .sums = sums.data(), .first_added = i, .weights = &weights[i]}.run(vectors);
    }
    for (; i < a.rows; ++i) {
      Pass<T, 0, 1>{.a = a, .sums = sums.data(), .first_added = i, .weights = &weights[i]}.run(vectors);
    }
  });
}

template <class T>
void add_atax(MatrixView<T> a, std::span<const T> x, std::span<double> sums, InstructionSet set) noexcept {
  std::array<double, band_rows> dots{};
  std::size_t i = 0;  // The first row of the band whose dot products are known.
  multiply_rows(a.row_range(0, std::min(a.rows, band_rows)), x, dots, set);
  with_vectors<T>(set, [&](auto vectors) WEFT_INLINED {
    for (; i + 2 * band_rows <= a.rows; i += band_rows) {
      Pass<T, band_rows, band_rows>{a, x.data(), sums.data(), i + band_rows, dots.data(), i, dots.data()}.run(vectors);
    }
  });
  const std::size_t rest = std::min(a.rows, i + band_rows);
  add_weighted_rows(a.row_range(i, rest), dots, sums, set);
  multiply_rows(a.row_range(rest, a.rows), x, dots, set);
  add_weighted_rows(a.row_range(rest, a.rows), dots, sums, set);
}

template void add_atax(MatrixView<float>, std::span<const float>, std::span<double>, InstructionSet) noexcept;
template void add_atax(MatrixView<double>, std::span<const double>, std::span<double>, InstructionSet) noexcept;
template void multiply_rows(MatrixView<float>, std::span<const float>, std::span<double>, InstructionSet) noexcept;
template void multiply_rows(MatrixView<double>, std::span<const double>, std::span<double>, InstructionSet) noexcept;
template void add_weighted_rows(MatrixView<float>, std::span<const double>, std::span<double>, InstructionSet) noexcept;
template void add_weighted_rows(MatrixView<double>, std::span<const double>, std::span<double>,
                                InstructionSet) noexcept;

}  // namespace weft::kernels
