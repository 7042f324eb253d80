#include <weft/workloads/compact.hpp>

#include "compaction/name.hpp"
#include "scan/block_chain.hpp"
#include "support/declared.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

namespace weft::workloads {
namespace {

/// A task packs a block on its stack, and copies it out once it knows where to. So the input is read once, and in place
/// is safe: by then every earlier block has been read.
constexpr std::size_t block_bytes = std::size_t{64} << 10;

}  // namespace

Launch detail::launch_selection(TaskSystem& tasks, const kernels::Selection& selection, std::size_t& count,
                                const LaunchOptions& options, std::source_location where) {
  const LaunchOptions own = declared(options, compaction::name_of(selection), {selection.input()},
                                     {selection.output(), std::span(&count, 1)});
  const std::size_t candidates = selection.candidates();
  const std::size_t width = selection.output_width();
  const std::size_t block_size = block_bytes / width;
  const std::size_t blocks = (candidates + block_size - 1) / block_size;
  std::byte* const output = selection.output().data();

  // A thread on its own always knows where the next result goes.
  if (blocks <= 1 || tasks.threads() == 1 || tasks.variant() == Variant::serial) {
    return tasks.launch(
        1, [=, &count](std::size_t) { count = kernels::select_block(selection, 0, candidates, output); }, own, where);
  }
  auto select_next_block = [=, &count, chain = std::make_unique<scan::BlockChain<std::size_t>>(blocks)](std::size_t) {
    alignas(64) std::array<std::byte, block_bytes> packed;
    const auto ticket = chain->draw();
    const std::size_t begin = ticket.block * block_size;
    const std::size_t end = std::min(candidates, begin + block_size);
    const std::size_t picked = kernels::select_block(selection, begin, end, packed.data());
    const std::size_t before = chain->sum_before(ticket, picked);
    std::memcpy(output + before * width, packed.data(), picked * width);
    if (end == candidates) count = before + picked;
  };
  return tasks.launch(blocks, std::move(select_next_block), own, where);
}

}  // namespace weft::workloads
