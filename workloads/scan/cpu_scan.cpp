#include "scan/cpu_scan.hpp"

#include "scan/block_chain.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>

namespace weft::workloads::scan {
namespace {

/// A block is summed and then scanned, and should stay in a core's own cache in between.
constexpr std::size_t block_bytes = std::size_t{128} << 10;
/// An output of this size would not stay in the caches anyway.
constexpr std::size_t streaming_bytes = std::size_t{16} << 20;

}  // namespace

template <kernels::Scannable T>
Launch launch_scan(TaskSystem& tasks, std::span<const std::type_identity_t<T>> input, std::span<T> output,
                   kernels::ScanKind kind, const LaunchOptions& options) {
  if (input.size() != output.size()) throw std::invalid_argument("a scan's input and output differ in size");
  // In place, reading the input has already fetched the output's lines.
  const kernels::BlockScanOptions how{
      .kind = kind, .streams = output.size_bytes() >= streaming_bytes && input.data() != output.data()};
  constexpr std::size_t block_size = block_bytes / sizeof(T);
  const std::size_t blocks = (input.size() + block_size - 1) / block_size;

  // A thread on its own always knows the sum so far.
  if (blocks <= 1 || tasks.threads() == 1 || tasks.variant() == Variant::serial) {
    return tasks.launch(1, [=](std::size_t) { kernels::scan_block(input, output, {}, how); }, options);
  }
  auto scan_next_block = [=, chain = std::make_unique<BlockChain<kernels::ScanSum<T>>>(blocks)](std::size_t) {
    const std::size_t block = chain->draw();
    const std::size_t first = block * block_size;
    const std::span<const T> part = input.subspan(first, std::min(block_size, input.size() - first));
    const auto before = chain->sum_before(block, kernels::sum_block(part));
    kernels::scan_block(part, output.subspan(first, part.size()), before, how);
  };
  return tasks.launch(blocks, std::move(scan_next_block), options);
}

template Launch launch_scan(TaskSystem&, std::span<const std::uint32_t>, std::span<std::uint32_t>, kernels::ScanKind,
                            const LaunchOptions&);
template Launch launch_scan(TaskSystem&, std::span<const std::uint64_t>, std::span<std::uint64_t>, kernels::ScanKind,
                            const LaunchOptions&);
template Launch launch_scan(TaskSystem&, std::span<const float>, std::span<float>, kernels::ScanKind,
                            const LaunchOptions&);

}  // namespace weft::workloads::scan
