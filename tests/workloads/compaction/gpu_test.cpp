#include "support/gpu.hpp"
#include "compaction/bench/launches.hpp"
#include "kernels/scan/tile_size.hpp"
#include "support/rows.hpp"
#include "support/variants.hpp"
#include "workloads/compaction/selection_case.hpp"
#include "workloads/scan/commands.hpp"

#include <weft/kernels/compact_cuda.hpp>
#include <weft/kernels/detail/textbook_cuda.hpp>
#include <weft/kernels/scan_cuda.hpp>
#include <weft/workloads/compact_cuda.hpp>

namespace weft::testing {
namespace {

/// In 32-bit elements.
std::size_t tile_size() {
  return tile_size_from([](std::size_t count) { return kernels::select_scratch_bytes(4 * count); });
}

void expect_right_selections(TaskSystem& tasks, cuda::Device& gpu, const SelectionCase::Layout& layout, bool by_scan) {
  const auto count = gpu.pinned_buffer<std::size_t>(1);
  const auto places = gpu.device_buffer<std::uint64_t>(layout.size);
  const auto scratch = gpu.device_buffer<std::byte>(kernels::scan_scratch_bytes<std::uint64_t>(layout.size));
  for (const SelectionCase& given : SelectionCase::all(layout)) {
    if (by_scan && given.is_in_place()) continue;
    std::vector<std::byte> block = given.memory();
    const auto there = gpu.device_buffer<std::byte>(block.size());
    const kernels::Selection selection = given.in(there.data());
    *count.data() = SIZE_MAX;
    Launch last = gpu.launch([&](cudaStream_t stream) {
      cudaMemcpyAsync(there.data(), block.data(), block.size(), cudaMemcpyHostToDevice, stream);
      kernels::prepare_scan_scratch(scratch.span(), stream);
    });
    last = by_scan ? workloads::compaction::launch_steps(gpu, selection, places.span().first(selection.candidates()),
                                                         count.data(), scratch.span(), 48, last)
                   : workloads::detail::launch_selection(gpu, selection, count.data(), {.after = {last}}, {});
    tasks.wait(last);
    ASSERT_EQ(cudaMemcpy(block.data(), there.data(), block.size(), cudaMemcpyDeviceToHost), cudaSuccess);
    ASSERT_TRUE(given.is_met_by(block, *count.data(), false));
  }
}

TEST(GpuSelect, MatchesTheStandardLibraryAroundEveryEdge) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::serial});
  cuda::Device gpu(tasks);
  // A warp's slice and a tile, which hold half as many of the wider elements.
  const std::size_t tile = tile_size();
  for (const std::size_t edge : {std::size_t{1}, std::size_t{32}, tile / 8, tile}) {
    for (const std::size_t size : {edge - 1, edge, edge + 1, edge + 2}) {
      expect_right_selections(tasks, gpu, {size, 0, 0, 3}, false);
      expect_right_selections(tasks, gpu, {size, size % 2 == 0 ? 1U : 31U, 5, size % 3 == 0 ? 5000U : 1U}, false);
    }
  }
}

TEST(GpuSelect, IsRightWithLongLookBacksAndTilesThatPickAllOrNothing) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::serial});
  cuda::Device gpu(tasks);
  expect_right_selections(tasks, gpu, {70 * tile_size() + 5, 3, 1, 2 * tile_size()}, false);
}

TEST(GpuSelect, IsRightWithEnoughTilesToPrefetch) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::serial});
  cuda::Device gpu(tasks);
  expect_right_selections(tasks, gpu, {prefetching_tiles * tile_size() + 5, 3, 1, 7}, false);
}

// With few zeros a tile writes over the end of the one before it, and there are more tiles than can run at once.
TEST(GpuHugeSelect, CompactsInPlaceOverTheTileBefore) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::sleep, .threads = 3});
  cuda::Device gpu(tasks);
  std::vector<std::size_t> values(20'000'000);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = i % 10'007 == 0 ? 0 : i;
  std::vector<std::size_t> found(values.size());
  const auto there = gpu.device_buffer<std::size_t>(values.size());
  const auto count = gpu.pinned_buffer<std::size_t>(1);
  const Launch uploaded = gpu.upload(values, there.span());
  const Launch packed = workloads::compact(gpu, there.span(), there.span(), count.data(), {.after = {uploaded}});
  tasks.wait(gpu.download(there.span(), std::span(found), {.after = {packed}}));
  std::erase(values, 0);
  ASSERT_EQ(*count.data(), values.size());
  EXPECT_TRUE(std::equal(values.begin(), values.end(), found.begin()));
}

TEST(GpuSelect, IsRightByScan) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::serial});
  cuda::Device gpu(tasks);
  for (const std::size_t size : {0, 1, 49, 5000}) expect_right_selections(tasks, gpu, {size, 1, 2}, true);
}

TEST(GpuSelect, TwoRunAtOnceOnOneInput) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::sleep, .threads = 3});
  cuda::Device gpu(tasks);
  std::vector<float> values(300'000);
  for (std::size_t i = 0; i < values.size(); i += 5) values[i] = static_cast<float>(i + 1);
  const auto input = gpu.device_buffer<float>(values.size());
  const auto kept = gpu.pinned_buffer<float>(values.size());
  const auto indices = gpu.pinned_buffer<std::int64_t>(values.size());
  const auto counts = gpu.pinned_buffer<std::size_t>(2);
  const Launch uploaded = gpu.upload(values, input.span());
  workloads::compact(gpu, input.span(), kept.span(), counts.data(), {.after = {uploaded}});
  workloads::repeats(gpu, input.span(), indices.span(), counts.data() + 1, {.after = {uploaded}});
  tasks.sync();
  ASSERT_EQ(counts.span()[0], 60'000U);
  ASSERT_EQ(counts.span()[1], 180'000U);
  for (std::size_t i = 0; i < 60'000; ++i) ASSERT_EQ(kept.span()[i], values[5 * i]);
  for (std::int64_t i = 0; i < 180'000; ++i) ASSERT_EQ(indices.span()[i], i / 3 * 5 + i % 3 + 1);
}

TEST(GpuCompactionRows, AreRightUnderEveryVariant) {
  SKIP_WITHOUT_GPU();
  auto registry = workloads::built_in_workloads();
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 1, .check_deps = true});
    cuda::Device gpu(tasks);
    workloads::Context context{tasks, &gpu};
    for (const std::uint64_t size : variant == Variant::sleep ? std::vector{0, 1, 2, 12'002} : std::vector{999}) {
      for (const char* name : {"compact", "repeats"}) expect_right_rows(registry.test(name), size, context);
    }
  }
}

TEST(GpuCompactionCommands, PickFromFiles) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2});
  cuda::Device gpu(tasks);
  expect_right_compaction_commands({tasks, &gpu});
}

TEST(DeviceSelect, RefusesWrongScratchAndBlocksBeforeItTouchesTheDevice) {
  std::vector<float> values(100);
  const auto selection = kernels::Selection::non_zeros<float>(values, values);
  alignas(16) std::array<std::byte, 1024> bytes{};
  const std::span<std::byte> scratch(bytes);
  std::size_t count = 0;
  EXPECT_THROW(kernels::select(selection, &count, scratch.first(kernels::select_scratch_bytes(400) - 1), nullptr),
               std::invalid_argument);
  EXPECT_THROW(kernels::select(selection, &count, scratch.subspan(8), nullptr), std::invalid_argument);
  for (const unsigned block_size : {0, 1025}) {
    EXPECT_THROW(kernels::flag_selected(selection, {}, nullptr, block_size), std::invalid_argument);
  }
}

}  // namespace
}  // namespace weft::testing
