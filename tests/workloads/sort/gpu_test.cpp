#include "support/gpu.hpp"
#include "driving.hpp"
#include "sort/cuda_sort.hpp"
#include "sort_case.hpp"
#include "support/variants.hpp"

#include <weft/workloads/sort_cuda.hpp>

#include <optional>

namespace weft::testing {
namespace {

namespace sorting = workloads::sorting;
using DeviceWords = cuda::DeviceBuffer<std::uint32_t>;

// The tiles of kernels/src/sort/device_sort.cu.
constexpr std::size_t small_tile = 4096;
constexpr std::size_t pair_tile = 5120;
constexpr std::size_t large_tile = 16384;

class GpuSort : public ::testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    gpu_.emplace(tasks_);
  }

  TaskSystem& tasks() { return tasks_; }
  cuda::Device& gpu() { return *gpu_; }

  DeviceWords uploaded(const Words& words) {
    DeviceWords buffer = gpu().device_buffer<std::uint32_t>(words.size());
    tasks_.wait(gpu().upload(words, buffer.span()));
    return buffer;
  }

  Words downloaded(const DeviceWords& buffer, const Launch& after = {}) {
    Words words(buffer.size());
    tasks_.wait(gpu().download(buffer.span(), std::span(words), {.after = {after}}));
    return words;
  }

  /// The tuned sort, or the split with that block size.
  CaseSorter sorter(unsigned split_block_size = 0) {
    return [this, split_block_size](const SortCase& one, Words& memory) {
      const DeviceWords buffer = uploaded(memory);
      const SortJob job = one.job_in(buffer.span());
      const auto plan = split_block_size == 0 ? kernels::plan_device_sort(job, gpu().ordinal())
                                              : kernels::plan_device_split_sort(job, split_block_size);
      const sorting::Scratch scratch = sorting::device_scratch(gpu(), plan.scratch_bytes);
      const Launch spoiled = gpu().launch([&](cudaStream_t stream) {
        if (plan.scratch_bytes != 0) cudaMemsetAsync(scratch.get(), 0x5A, plan.scratch_bytes, stream);
      });
      memory = downloaded(buffer, sorting::launch_plan(gpu(), job, plan, scratch, {.after = {spoiled}}));
    };
  }

  /// From this size on, keys alone go in large tiles.
  std::size_t large_size() {
    int multiprocessors = 0;
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu().ordinal());
    return large_tile * multiprocessors;
  }

 private:
  TaskSystem tasks_{{.threads = 3}};
  std::optional<cuda::Device> gpu_;
};

TEST_F(GpuSort, IsRightAroundEveryEdge) {
  expect_sorted_around(sorter(),
                       {1, 4, 32, 512, small_tile, pair_tile, 2 * small_tile, 2 * pair_tile, 20 * small_tile});
}

TEST_F(GpuSort, IsRightForEveryPatternAndType) { expect_every_pattern_sorted(sorter(), 3 * pair_tile + 77); }

TEST_F(GpuSort, IsRightAroundTheEdgeOfALargeTile) {
  expect_sorted(sorter(), {.size = large_size() + 1, .type = KeyType::float32, .keys_in_place = true});
  expect_sorted(sorter(), {.size = large_size(), .type = KeyType::int32, .pattern = Keys::few_per_byte});
  expect_sorted(sorter(), {.size = large_size() + large_tile - 1, .pattern = Keys::mostly_one});
}

TEST_F(GpuSort, IsRightForNarrowKeys) {
  expect_narrow_keys_sorted(sorter(), {1, 1023, 1025, 8192, 8193});
  for (const Keys pattern : {Keys::uniform, Keys::equal, Keys::extremes}) {
    expect_sorted(sorter(), {.size = 200'003, .pattern = pattern, .key_bits = 15, .keys_in_place = true});
  }
}

TEST_F(GpuSort, SplitIsRightForAnyBlockSize) {
  expect_sorted_around(sorter(256), {1, 256});
  expect_narrow_keys_sorted(sorter(33), {301});
  for (const unsigned block_size : {1, 1024})
    expect_sorted(sorter(block_size), SortCase::drawn(9001, true, block_size));
  EXPECT_THROW(expect_sorted(sorter(1025), {.size = 1}), std::invalid_argument);
}

// No GPU may ever rank wrongly, so this provokes the check with keys whose lower digits are out of order.
TEST_F(GpuSort, DoesATileAgainWhenItsCheckFails) {
  const Words keys = SortCase{.size = 3 * small_tile}.input();
  const DeviceWords buffer = uploaded(keys);
  const auto plan = kernels::plan_device_sort({buffer.span(), buffer.span()}, gpu().ordinal());
  const sorting::Scratch scratch = sorting::device_scratch(gpu(), plan.scratch_bytes);
  const auto take_steps = [&](std::size_t begin, std::size_t end) {
    return gpu().launch([&, begin, end](cudaStream_t stream) {
      for (std::size_t step = begin; step < end; ++step) plan.steps.at(step).enqueue(scratch.get(), stream);
    });
  };
  const Launch half_sorted = take_steps(0, 3);
  tasks().wait(gpu().upload(keys, buffer.span(), {.after = {half_sorted}}));
  Words expected = keys;
  std::ranges::stable_sort(expected, {}, [](std::uint32_t key) { return key >> 16; });
  EXPECT_TRUE(downloaded(buffer, take_steps(3, 5)) == expected);
}

TEST_F(GpuSort, RunsSeveralAtOnceThroughThePublicFunctions) {
  const SortCase pairs{.size = 60'001, .has_values = true, .seed = 1};
  const SortCase keys{.size = 70'001, .keys_in_place = true, .seed = 2};
  const SortCase narrow{.size = 80'001, .key_bits = 12, .seed = 3};
  const std::array buffers{uploaded(pairs.input()), uploaded(keys.input()), uploaded(narrow.input())};
  const SortJob a = pairs.job_in(buffers[0].span());
  const SortJob b = keys.job_in(buffers[1].span());
  const SortJob c = narrow.job_in(buffers[2].span());
  Event start = tasks().event();
  const std::array sorts{
      workloads::sort_by_key(gpu(), a.keys, a.sorted_keys, a.values, a.sorted_values, {.after = {start}}),
      workloads::sort(gpu(), b.keys, b.sorted_keys, {.after = {start}}),
      workloads::sort_narrow(tasks(), gpu(), c.keys, c.sorted_keys, c.key_bits, {.after = {start}})};
  start.set();
  EXPECT_TRUE(downloaded(buffers[0], sorts[0]) == pairs.expected_from(pairs.input()));
  EXPECT_TRUE(downloaded(buffers[1], sorts[1]) == keys.expected_from(keys.input()));
  EXPECT_TRUE(downloaded(buffers[2], sorts[2]) == narrow.expected_from(narrow.input()));
}

TEST_F(GpuSort, FailsAndKeepsTheKeysIfOneIsWiderThanPromised) {
  for (const unsigned key_bits : {3, 20}) {
    const Words keys{5, 1 << 30, 2};
    const DeviceWords buffer = uploaded(keys);
    EXPECT_THROW(tasks().wait(workloads::sort_narrow(tasks(), gpu(), buffer.span(), buffer.span(), key_bits)),
                 std::invalid_argument);
    EXPECT_TRUE(std::ranges::is_permutation(downloaded(buffer), keys));
  }
}

TEST_F(GpuSort, CommandSortsFiles) {
  workloads::Context context{tasks(), &gpu()};
  expect_files_sorted(context);
}

TEST(GpuSortRows, AreRightUnderEveryVariant) {
  SKIP_WITHOUT_GPU();
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 2});
    cuda::Device gpu(tasks);
    workloads::Context context{tasks, &gpu};
    for (const std::uint64_t size : {0, 100'003}) expect_right_rows(size, context);
  }
}

TEST(GpuSortRows, AreRightPastWhatOneLookBackCounts) {
  SKIP_WITHOUT_GPU();
  constexpr std::size_t size = (std::size_t{1} << 30) + 54321;
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  cudaMemGetInfo(&free_bytes, &total_bytes);
  if (free_bytes < 16 * size) GTEST_SKIP() << "needs 16 GiB of device memory";
  TaskSystem tasks;
  cuda::Device gpu(tasks);
  workloads::Context context{tasks, &gpu};
  expect_right_row("sort", {.algorithm = "tuned", .type = "int32", .size = size}, context);
}

}  // namespace
}  // namespace weft::testing
