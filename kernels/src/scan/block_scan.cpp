#include <weft/kernels/scan.hpp>

#include "scan/avx2_lanes.hpp"
#include "simd/targets.hpp"

#include <weft/kernels/detail/overlap.hpp>
#include <weft/kernels/detail/scan_rules.hpp>

#include <algorithm>
#include <stdexcept>
#include <string>

namespace weft::kernels {
namespace {

constexpr std::size_t line_bytes = 64;

/// The vector loops work in runs. Within a run sums are kept in T, and between runs in ScanSum<T>.
constexpr std::size_t run_bytes = 512;
template <class T>
constexpr std::size_t run_size = run_bytes / sizeof(T);

/// Asks for the run a page ahead of `at`, since the processor's own prefetcher stops at the end of a page.
template <class T>
void prefetch_ahead(std::span<const T> input, std::size_t at) {
  const std::size_t ahead = at + 4096 / sizeof(T);
  if (ahead >= input.size()) return;
  for (std::size_t i = 0; i < run_size<T>; i += line_bytes / sizeof(T)) __builtin_prefetch(&input[ahead + i], 0, 2);
}

template <class T>
ScanSum<T> sum_plainly(std::span<const T> input) {
  ScanSum<T> sum{};
  for (const T value : input) sum += value;
  return sum;
}

template <class T>
ScanSum<T> scan_plainly(std::span<const T> input, T* output, ScanSum<T> sum, ScanKind kind) {
  for (const T value : input) {
    const ScanSum<T> before = sum;
    sum += value;
    *output++ = static_cast<T>(kind == ScanKind::inclusive ? sum : before);
  }
  return sum;
}

template <class T>
WEFT_TARGET_AVX2 ScanSum<T> sum_runs(std::span<const T> input) {
  using Lanes = Avx2Lanes<T>;
  ScanSum<T> sum{};
  for (std::size_t run = 0; run < input.size(); run += run_size<T>) {
    prefetch_ahead(input, run);
    __m256i sums = _mm256_setzero_si256();
    for (std::size_t i = 0; i < run_size<T>; i += Lanes::count) sums = Lanes::add(sums, Lanes::load(&input[run + i]));
    sum += Lanes::first(Lanes::all_last(Lanes::inclusive(sums)));
  }
  return sum;
}

/// `output` begins a cache line.
template <ScanKind Kind, bool Streams, class T>
WEFT_TARGET_AVX2 ScanSum<T> scan_runs(std::span<const T> input, T* output, ScanSum<T> sum) {
  using Lanes = Avx2Lanes<T>;
  for (std::size_t run = 0; run < input.size(); run += run_size<T>) {
    prefetch_ahead(input, run);
    const __m256i before_run = Lanes::all(static_cast<T>(sum));
    __m256i within_run = _mm256_setzero_si256();
    for (std::size_t i = 0; i < run_size<T>; i += Lanes::count) {
      const __m256i values = Lanes::load(&input[run + i]);
      const __m256i sums = Lanes::inclusive(values);
      const __m256i own = Kind == ScanKind::inclusive ? sums : Lanes::exclusive(sums, values);
      const __m256i results = Lanes::add(before_run, Lanes::add(within_run, own));
      auto* const to = reinterpret_cast<__m256i*>(output + run + i);
      if constexpr (Streams) {
        _mm256_stream_si256(to, results);
      } else {
        _mm256_store_si256(to, results);
      }
      within_run = Lanes::add(within_run, Lanes::all_last(sums));
    }
    sum += Lanes::first(within_run);
  }
  if constexpr (Streams) _mm_sfence();
  return sum;
}

template <ScanKind Kind, class T>
auto runs_scanner(Stores stores) {
  return stores == Stores::streaming ? &scan_runs<Kind, true, T> : &scan_runs<Kind, false, T>;
}

template <class T>
std::span<const T> whole_runs(std::span<const T> input) {
  return input.first(input.size() - input.size() % run_size<T>);
}

}  // namespace

template <Scannable T>
void check_scan_spans(std::span<const T> input, std::span<const T> output) {
  if (input.size() != output.size()) {
    throw std::invalid_argument("cannot scan " + std::to_string(input.size()) + " elements into a span of " +
                                std::to_string(output.size()));
  }
  if (input.data() != output.data() && share_memory(input, output)) {
    throw std::invalid_argument("a scan's output must be its input itself or apart from it");
  }
}

template <Scannable T>
ScanSum<T> sum_block(std::span<const T> input, InstructionSet set) noexcept {
  if (set < InstructionSet::avx2) return sum_plainly(input);
  const std::span<const T> runs = whole_runs(input);
  return sum_runs(runs) + sum_plainly(input.subspan(runs.size()));
}

template <Scannable T>
ScanSum<T> scan_block(std::span<const std::type_identity_t<T>> input, std::span<T> output, ScanSum<T> before,
                      const BlockScanOptions& options) {
  check_scan_spans<T>(input, output);
  if (options.instruction_set < InstructionSet::avx2) return scan_plainly(input, output.data(), before, options.kind);

  const std::size_t to_line = -reinterpret_cast<std::uintptr_t>(output.data()) % line_bytes / sizeof(T);
  const std::size_t head = std::min(input.size(), to_line);
  const std::span<const T> runs = whole_runs(input.subspan(head));
  const std::size_t tail = head + runs.size();
  const auto scanner = options.kind == ScanKind::inclusive ? runs_scanner<ScanKind::inclusive, T>(options.stores)
                                                           : runs_scanner<ScanKind::exclusive, T>(options.stores);
  ScanSum<T> sum = scan_plainly(input.first(head), output.data(), before, options.kind);
  sum = scanner(runs, output.data() + head, sum);
  return scan_plainly(input.subspan(tail), output.data() + tail, sum, options.kind);
}

#define WEFT_INSTANTIATE(T)                                                   \
  template void check_scan_spans(std::span<const T>, std::span<const T>);     \
  template ScanSum<T> sum_block(std::span<const T>, InstructionSet) noexcept; \
  template ScanSum<T> scan_block(std::span<const T>, std::span<T>, ScanSum<T>, const BlockScanOptions&)
WEFT_INSTANTIATE(std::uint32_t);
WEFT_INSTANTIATE(std::uint64_t);
WEFT_INSTANTIATE(float);
WEFT_INSTANTIATE(double);
#undef WEFT_INSTANTIATE

}  // namespace weft::kernels
