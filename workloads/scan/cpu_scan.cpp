#include <weft/kernels/detail/scan_rules.hpp>
#include <weft/workloads/scan.hpp>

#include "scan/block_chain.hpp"
#include "support/declared.hpp"

#include <algorithm>
#include <memory>

namespace weft::workloads::detail {
namespace {

/// A block is summed and then scanned, and should stay in a core's own cache in between.
constexpr std::size_t block_bytes = std::size_t{128} << 10;
/// An output of this size would not stay in the caches anyway.
constexpr std::size_t streaming_bytes = std::size_t{16} << 20;

}  // namespace

template <kernels::Scannable T>
Launch launch_scan(TaskSystem& tasks, std::span<const T> input, std::span<T> output, kernels::ScanKind kind,
                   const LaunchOptions& options, std::source_location where) {
  kernels::check_scan_spans<T>(input, output);
  const LaunchOptions own = declared(options, "scan", {input}, {output});
  // In place, reading the input has already fetched the output's lines.
  const bool streams = output.size_bytes() >= streaming_bytes && input.data() != output.data();
  const kernels::BlockScanOptions how{kind, streams ? kernels::Stores::streaming : kernels::Stores::cached};
  constexpr std::size_t block_size = block_bytes / sizeof(T);
  const std::size_t blocks = (input.size() + block_size - 1) / block_size;

  // A thread on its own always knows the sum so far.
  if (blocks <= 1 || tasks.threads() == 1 || tasks.variant() == Variant::serial) {
    return tasks.launch(1, [=](std::size_t) { kernels::scan_block(input, output, {}, how); }, own, where);
  }
  auto scan_next_block = [=, chain = std::make_unique<scan::BlockChain<kernels::ScanSum<T>>>(blocks)](std::size_t) {
    const auto ticket = chain->draw();
    const std::size_t first = ticket.block * block_size;
    const std::span<const T> part = input.subspan(first, std::min(block_size, input.size() - first));
    const auto before = chain->sum_before(ticket, kernels::sum_block(part));
    kernels::scan_block(part, output.subspan(first, part.size()), before, how);
  };
  return tasks.launch(blocks, std::move(scan_next_block), own, where);
}

#define WEFT_INSTANTIATE(T)                                                                                           \
  template Launch launch_scan(TaskSystem&, std::span<const T>, std::span<T>, kernels::ScanKind, const LaunchOptions&, \
                              std::source_location)
WEFT_INSTANTIATE(std::uint32_t);
WEFT_INSTANTIATE(std::uint64_t);
WEFT_INSTANTIATE(float);
WEFT_INSTANTIATE(double);
#undef WEFT_INSTANTIATE

}  // namespace weft::workloads::detail
