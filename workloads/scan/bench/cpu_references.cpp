#include "scan/bench/cpu_references.hpp"

#include <oneapi/tbb/blocked_range.h>
#include <oneapi/tbb/parallel_scan.h>

#include <algorithm>
#include <functional>
#include <numeric>
#include <utility>
#include <vector>

namespace weft::workloads::scan {
namespace {

using kernels::ScanKind;

template <class T>
void tbb_scan(const T* input, T* output, std::size_t size, ScanKind kind) {
  using Range = tbb::blocked_range<std::size_t>;
  const auto body = [=](const Range& range, T sum, bool is_final) {
    const std::size_t end = range.end();
    if (!is_final) return std::reduce(input + range.begin(), input + end, sum);
    if (kind == ScanKind::inclusive) {
      for (std::size_t i = range.begin(); i < end; ++i) output[i] = sum += input[i];
    } else {
      for (std::size_t i = range.begin(); i < end; ++i) output[i] = std::exchange(sum, sum + input[i]);
    }
    return sum;
  };
  tbb::parallel_scan(Range(0, size), T{}, body, std::plus<T>());
}

template <class T>
void scan_in_parts(const CpuPeer& peer, const T* input, T* output, std::size_t size, ScanKind kind) {
  const std::size_t parts = peer.threads();
  const auto start = [step = (size + parts - 1) / parts, size](std::size_t part) {
    return std::min(size, part * step);
  };
  std::vector<T> before(parts);
  peer.for_ranges(parts - 1, [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) before[i + 1] = std::reduce(input + start(i), input + start(i + 1));
  });
  std::inclusive_scan(before.begin(), before.end(), before.begin());
  peer.for_ranges(parts, [&](std::size_t begin, std::size_t end) {
    const T* const first = input + start(begin);
    if (kind == ScanKind::inclusive) {
      std::inclusive_scan(first, input + start(end), output + start(begin), std::plus<T>(), before[begin]);
    } else {
      std::exclusive_scan(first, input + start(end), output + start(begin), before[begin]);
    }
  });
}

}  // namespace

template <kernels::Scannable T>
void peer_scan(const CpuPeer& peer, std::span<const T> input, std::span<T> output, ScanKind kind) {
  if (peer.is_tbb()) {
    peer.in_arena([&] { tbb_scan(input.data(), output.data(), input.size(), kind); });
  } else {
    scan_in_parts(peer, input.data(), output.data(), input.size(), kind);
  }
}

template void peer_scan(const CpuPeer&, std::span<const std::uint32_t>, std::span<std::uint32_t>, ScanKind);
template void peer_scan(const CpuPeer&, std::span<const std::uint64_t>, std::span<std::uint64_t>, ScanKind);
template void peer_scan(const CpuPeer&, std::span<const float>, std::span<float>, ScanKind);

}  // namespace weft::workloads::scan
