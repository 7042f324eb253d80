#include <weft/kernels/scan.hpp>

#include "cache_line.hpp"
#include "scan/runs.hpp"

#include <weft/kernels/detail/overlap.hpp>
#include <weft/kernels/detail/scan_rules.hpp>

#include <algorithm>
#include <stdexcept>
#include <string>

namespace weft::kernels {
namespace {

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
  if (set == InstructionSet::sse2) return sum_plainly(input);
  const std::span<const T> runs = whole_runs(input);
  return sum_runs(runs, set) + sum_plainly(input.subspan(runs.size()));
}

template <Scannable T>
ScanSum<T> scan_block(std::span<const std::type_identity_t<T>> input, std::span<T> output, ScanSum<T> before,
                      const BlockScanOptions& options) {
  check_scan_spans<T>(input, output);
  if (options.instruction_set == InstructionSet::sse2) return scan_plainly(input, output.data(), before, options.kind);

  const std::size_t head = std::min(input.size(), elements_to_line(output.data()));
  const std::span<const T> runs = whole_runs(input.subspan(head));
  const std::size_t tail = head + runs.size();
  ScanSum<T> sum = scan_plainly(input.first(head), output.data(), before, options.kind);
  sum = scan_runs(runs, output.data() + head, sum, options);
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
