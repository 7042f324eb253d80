#include "sort/cuda_sort.hpp"
#include "support/gpu_fixture.hpp"
#include "support/variants.hpp"
#include "workloads/sort/driving.hpp"
#include "workloads/sort/sort_case.hpp"

#include <weft/kernels/detail/textbook_cuda.hpp>
#include <weft/workloads/sort_cuda.hpp>

namespace weft::testing {
namespace {

namespace sorting = workloads::sorting;
using DeviceWords = cuda::DeviceBuffer<std::uint32_t>;

// The tiles of kernels/src/sort/device_sort.cu.
constexpr std::size_t small_tile = 7680;
constexpr std::size_t large_tile = 15872;
constexpr std::size_t pair_tile = 5632;
constexpr std::size_t large_pair_tile = 11520;

class GpuSort : public GpuFixture {
 protected:
  DeviceWords uploaded(const Words& words) {
    DeviceWords buffer = gpu->device_buffer<std::uint32_t>(words.size());
    tasks.wait(gpu->upload(words, buffer.span()));
    return buffer;
  }

  Words downloaded(const DeviceWords& buffer, const Launch& after = {}) {
    Words words(buffer.size());
    tasks.wait(gpu->download(buffer.span(), std::span(words), {.after = {after}}));
    return words;
  }

  /// The tuned sort, or the split with that block size.
  CaseSorter sorter(unsigned split_block_size = 0) {
    return [this, split_block_size](const SortCase& one, Words& memory) {
      const DeviceWords buffer = uploaded(memory);
      const SortJob job = one.job_in(buffer.span());
      const auto plan = split_block_size == 0 ? kernels::plan_device_sort(job, gpu->ordinal())
                                              : kernels::plan_device_split_sort(job, split_block_size);
      const sorting::Scratch scratch = sorting::device_scratch(*gpu, plan.scratch_bytes);
      const Launch spoiled = gpu->launch([&](cudaStream_t stream) {
        if (plan.scratch_bytes != 0) cudaMemsetAsync(scratch.get(), 0x5A, plan.scratch_bytes, stream);
      });
      memory = downloaded(buffer, sorting::launch_plan(*gpu, job, plan, scratch, {.after = {spoiled}}));
    };
  }

  /// From this size on, a sort takes that large tile.
  std::size_t least_size_for(std::size_t tile) {
    int multiprocessors = 0;
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu->ordinal());
    return tile * multiprocessors;
  }
};

TEST_F(GpuSort, IsRightAroundEveryEdge) {
  expect_sorted_around(sorter(),
                       {1, 4, 32, 512, small_tile, pair_tile, 2 * small_tile, 2 * pair_tile, 10 * small_tile});
}

TEST_F(GpuSort, IsRightForEveryPatternAndType) { expect_every_pattern_sorted(sorter(), 3 * pair_tile + 77); }

TEST_F(GpuSort, IsRightAroundTheEdgeOfALargeTile) {
  const std::size_t size = least_size_for(large_tile);
  expect_sorted(sorter(), {.size = size + 1, .type = KeyType::float32, .keys_in_place = true});
  expect_sorted(sorter(), {.size = size, .type = KeyType::int32, .pattern = Keys::few_per_byte});
  expect_sorted(sorter(), {.size = size + large_tile - 1, .pattern = Keys::mostly_one});
}

TEST_F(GpuSort, IsStableInLargeTiles) {
  const std::size_t size = least_size_for(large_pair_tile);
  expect_sorted(sorter(), {.size = size + 1, .type = KeyType::float32, .has_values = true, .values_in_place = true});
  expect_sorted(sorter(), {.size = size, .type = KeyType::float32, .pattern = Keys::extremes, .has_values = true});
  expect_sorted(sorter(), {.size = size + large_pair_tile - 1, .pattern = Keys::stretches, .has_values = true});
}

TEST_F(GpuSort, IsRightForNarrowKeys) {
  expect_narrow_keys_sorted(sorter(), {1, 1023, 1025, 8192, 8193});
  for (const Keys pattern : {Keys::uniform, Keys::equal, Keys::extremes}) {
    expect_sorted(sorter(), {.size = 200'003, .pattern = pattern, .key_bits = 15, .keys_in_place = true});
  }
}

// A split sort is three kernels for each bit of the key, so each block size is a test that a sanitizer can run alone.
TEST_F(GpuSort, SplitIsRightInBlocksOf1) { expect_sorted(sorter(1), SortCase::drawn(9001, true, 1)); }

TEST_F(GpuSort, SplitIsRightInBlocksOf33) { expect_narrow_keys_sorted(sorter(33), {301}); }

TEST_F(GpuSort, SplitIsRightInBlocksOf256) { expect_sorted_around(sorter(256), {1, 256}); }

TEST_F(GpuSort, SplitIsRightInBlocksOf1024) { expect_sorted(sorter(1024), SortCase::drawn(9001, true, 1024)); }

TEST_F(GpuSort, SplitRefusesLargerBlocks) {
  EXPECT_THROW(expect_sorted(sorter(1025), {.size = 1}), std::invalid_argument);
}

TEST_F(GpuSort, RunsSeveralAtOnceThroughThePublicFunctions) {
  const SortCase pairs{.size = 60'001, .has_values = true, .seed = 1};
  const SortCase keys{.size = 70'001, .keys_in_place = true, .seed = 2};
  const SortCase narrow{.size = 80'001, .key_bits = 12, .seed = 3};
  const std::array buffers{uploaded(pairs.input()), uploaded(keys.input()), uploaded(narrow.input())};
  const SortJob a = pairs.job_in(buffers[0].span());
  const SortJob b = keys.job_in(buffers[1].span());
  const SortJob c = narrow.job_in(buffers[2].span());
  Event start = tasks.event();
  const std::array sorts{
      workloads::sort_by_key(*gpu, a.keys, a.sorted_keys, a.values, a.sorted_values, {.after = {start}}),
      workloads::sort(*gpu, b.keys, b.sorted_keys, {.after = {start}}),
      workloads::sort_narrow(tasks, *gpu, c.keys, c.sorted_keys, c.key_bits, {.after = {start}})};
  start.set();
  EXPECT_TRUE(downloaded(buffers[0], sorts[0]) == pairs.expected_from(pairs.input()));
  EXPECT_TRUE(downloaded(buffers[1], sorts[1]) == keys.expected_from(keys.input()));
  EXPECT_TRUE(downloaded(buffers[2], sorts[2]) == narrow.expected_from(narrow.input()));
}

TEST_F(GpuSort, FailsAndKeepsTheKeysIfOneIsWiderThanPromised) {
  for (const unsigned key_bits : {3, 20}) {
    const Words keys{5, 1 << 30, 2};
    const DeviceWords buffer = uploaded(keys);
    EXPECT_THROW(tasks.wait(workloads::sort_narrow(tasks, *gpu, buffer.span(), buffer.span(), key_bits)),
                 std::invalid_argument);
    EXPECT_TRUE(std::ranges::is_permutation(downloaded(buffer), keys));
    const DeviceWords narrow = uploaded({7, 0, 3});
    const Launch next = workloads::sort_narrow(tasks, *gpu, narrow.span(), narrow.span(), key_bits);
    EXPECT_EQ(downloaded(narrow, next), (Words{0, 3, 7}));
  }
}

// A test for each variant, so that a sanitizer can run them side by side.
using GpuSortRows = ::testing::TestWithParam<Variant>;

INSTANTIATE_TEST_SUITE_P(, GpuSortRows, ::testing::ValuesIn(all_variants),
                         [](const auto& variant) { return std::string(to_string(variant.param)); });

TEST_P(GpuSortRows, AndTheCommandAreRight) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.variant = GetParam(), .threads = 2, .check_deps = true});
  cuda::Device gpu(tasks);
  workloads::Context context{tasks, &gpu};
  for (const std::uint64_t size : {0, 100'003}) expect_right_sort_rows(size, context);
  expect_files_sorted(context);
  EXPECT_EQ(tasks.missing_edges(), 0);
}

TEST(GpuHugeSort, IsRightPastWhatOneLookBackCounts) {
  SKIP_WITHOUT_GPU();
  constexpr std::size_t size = (std::size_t{1} << 31) + 54321;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  cudaMemGetInfo(&free_bytes, &total_bytes);
  if (free_bytes < 26 * size) GTEST_SKIP() << "needs 52 GiB of device memory";
  TaskSystem tasks;
  cuda::Device gpu(tasks);
  workloads::Context context{tasks, &gpu};
  workloads::Case input{.algorithm = "tuned", .size = size};
  workloads::Registry registry = workloads::built_in_workloads();
  expect_right_row(registry.test("sort").cuda, input, context);
  expect_right_row(registry.test("sort_narrow").cuda, input, context);
  input.arguments.set("--pairs", "true");
  expect_right_row(registry.test("sort").cuda, input, context, false);  // No library here takes so many pairs.
}

}  // namespace
}  // namespace weft::testing
