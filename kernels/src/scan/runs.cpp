#include "scan/runs.hpp"

#define WEFT_NO_AVX512
#include "cache_line.hpp"
#include "vector_dispatch.hpp"

#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <array>

HWY_BEFORE_NAMESPACE();
namespace weft::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Sums across the lanes of a vector of one or two blocks of 16 bytes.
template <class T>
struct LaneSums {
  using Tag = hn::CappedTag<T, 32 / sizeof(T)>;
  using Vector = hn::Vec<Tag>;
  using Index = hwy::MakeSigned<T>;
  static constexpr Tag d{};
  static constexpr std::size_t lanes = hn::MaxLanes(d);
  static constexpr int block_lanes = 16 / sizeof(T);

  /// The last lane's value in every lane.
  static HWY_INLINE Vector all_last(Vector values) {
    return hn::TableLookupLanes(values, hn::IndicesFromVec(d, hn::Set(hn::RebindToSigned<Tag>(), Index{lanes - 1})));
  }

  /// Scans each block, then adds the lower block's total to the upper block.
  static HWY_INLINE Vector inclusive(Vector values) {
    values = values + hn::ShiftLeftLanes<1>(d, values);
    if constexpr (block_lanes == 4) values = values + hn::ShiftLeftLanes<2>(d, values);
    if constexpr (lanes > block_lanes) {
      values = values + hn::ConcatLowerLower(d, hn::Broadcast<block_lanes - 1>(values), hn::Zero(d));
    }
    return values;
  }

  /// From `sums`, the inclusive scan of `values`. Subtracting is cheaper than moving, but would lose a float's digits.
  static HWY_INLINE Vector exclusive(Vector sums, Vector values) {
    if constexpr (std::is_floating_point_v<T>) {
      static constexpr std::array<Index, 8> previous{0, 0, 1, 2, 3, 4, 5, 6};
      return hn::IfThenZeroElse(hn::FirstN(d, 1), hn::TableLookupLanes(sums, hn::SetTableIndices(d, previous.data())));
    } else {
      return sums - values;
    }
  }
};

/// Asks for the run a page ahead of `at`, since the processor's own prefetcher stops at the end of a page.
template <class T>
HWY_INLINE void prefetch_ahead(std::span<const T> input, std::size_t at) {
  const std::size_t ahead = at + 4096 / sizeof(T);
  if (ahead >= input.size()) return;
  for (std::size_t i = 0; i < run_size<T>; i += line_bytes / sizeof(T)) __builtin_prefetch(&input[ahead + i], 0, 2);
}

template <class T>
ScanSum<T> sum_vectors(std::span<const T> input) {
  using Sums = LaneSums<T>;
  const typename Sums::Tag d;
  ScanSum<T> sum{};
  for (std::size_t run = 0; run < input.size(); run += run_size<T>) {
    prefetch_ahead(input, run);
    auto sums = hn::Zero(d);
    for (std::size_t i = 0; i < run_size<T>; i += Sums::lanes) sums = sums + hn::LoadU(d, &input[run + i]);
    sum += hn::GetLane(Sums::all_last(Sums::inclusive(sums)));
  }
  return sum;
}

template <ScanKind Kind, bool Streams, class T>
ScanSum<T> scan_as(std::span<const T> input, T* output, ScanSum<T> sum) {
  using Sums = LaneSums<T>;
  const typename Sums::Tag d;
  for (std::size_t run = 0; run < input.size(); run += run_size<T>) {
    prefetch_ahead(input, run);
    const auto before_run = hn::Set(d, static_cast<T>(sum));
    auto within_run = hn::Zero(d);
#pragma GCC unroll 16
    for (std::size_t i = 0; i < run_size<T>; i += Sums::lanes) {
      const auto values = hn::LoadU(d, &input[run + i]);
      const auto sums = Sums::inclusive(values);
      const auto own = Kind == ScanKind::inclusive ? sums : Sums::exclusive(sums, values);
      const auto results = before_run + (within_run + own);
      Streams ? hn::Stream(results, d, output + run + i) : hn::Store(results, d, output + run + i);
      within_run = within_run + Sums::all_last(sums);
    }
    sum += hn::GetLane(within_run);
  }
  if constexpr (Streams) hwy::FlushStream();
  return sum;
}

template <ScanKind Kind, class T>
auto scanner(Stores stores) {
  return stores == Stores::streaming ? &scan_as<Kind, true, T> : &scan_as<Kind, false, T>;
}

template <class T>
ScanSum<T> scan_vectors(std::span<const T> input, T* output, ScanSum<T> sum, const BlockScanOptions& options) {
  const auto scan = options.kind == ScanKind::inclusive ? scanner<ScanKind::inclusive, T>(options.stores)
                                                        : scanner<ScanKind::exclusive, T>(options.stores);
  return scan(input, output, sum);
}

}  // namespace
}  // namespace weft::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::kernels {

template <class T>
ScanSum<T> sum_runs(std::span<const T> input, InstructionSet set) noexcept {
  return WEFT_VERSION_FOR(set, sum_vectors<T>)(input);
}

template <class T>
ScanSum<T> scan_runs(std::span<const T> input, T* output, ScanSum<T> sum, const BlockScanOptions& options) noexcept {
  return WEFT_VERSION_FOR(options.instruction_set, scan_vectors<T>)(input, output, sum, options);
}

#define WEFT_INSTANTIATE(T)                                                  \
  template ScanSum<T> sum_runs(std::span<const T>, InstructionSet) noexcept; \
  template ScanSum<T> scan_runs(std::span<const T>, std::add_pointer_t<T>, ScanSum<T>, const BlockScanOptions&) noexcept
WEFT_INSTANTIATE(std::uint32_t);
WEFT_INSTANTIATE(std::uint64_t);
WEFT_INSTANTIATE(float);
WEFT_INSTANTIATE(double);
#undef WEFT_INSTANTIATE

}  // namespace weft::kernels
#endif
