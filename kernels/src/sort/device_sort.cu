#include <weft/kernels/scan_cuda.hpp>
#include <weft/kernels/sort_cuda.hpp>

#include "cuda/thread_per_item.cuh"
#include "sort/counting_sort.cuh"
#include "sort/digit_pass.cuh"
#include "sort/key_census.cuh"
#include "sort/passes.hpp"
#include "sort/split.hpp"

#include <algorithm>

namespace weft::kernels {
namespace {

template <int Threads, int Rows, int Blocks, int Window, bool HasValues>
struct PassShape {
  static constexpr int threads = Threads;
  static constexpr int rows = Rows;      ///< Keys for each thread.
  static constexpr int blocks = Blocks;  ///< That a multiprocessor should hold, which limits the registers.
  static constexpr int window = Window;  ///< See DigitChain.
  static constexpr bool has_values = HasValues;
};

// The small shapes fit the 64 KiB of shared memory that every GPU offers.
using LargeKeyTiles = PassShape<512, 32, 2, 4, false>;
using SmallKeyTiles = PassShape<256, 16, 4, 8, false>;
using PairTiles = PassShape<256, 20, 3, 8, true>;
static_assert(sizeof(TileMemory<SmallKeyTiles>) <= 0x10000 && sizeof(TileMemory<PairTiles>) <= 0x10000);

/// The caller's GPU.
struct Limits {
  explicit Limits(int device)
      : multiprocessors(std::max(1U, attribute(cudaDevAttrMultiProcessorCount, device))),
        shared_bytes(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin, device)) {}

  static unsigned attribute(cudaDeviceAttr which, int device) {
    int value = 0;
    cudaDeviceGetAttribute(&value, which, device);
    return value;
  }

  /// For a kernel that reads all keys, where each block has a cost that is worth `least_keys`.
  [[nodiscard]] unsigned census_blocks(std::size_t size, std::size_t least_keys) const {
    return static_cast<unsigned>((size >> 31) + std::clamp<std::size_t>(size / least_keys, 1, multiprocessors));
  }

  unsigned multiprocessors;
  unsigned shared_bytes;
};

constexpr std::size_t divided_up(std::size_t size, std::size_t step) { return (size + step - 1) / step; }

template <class Shape>
DeviceSortPlan plan_radix_sort(const SortJob& job, const Limits& gpu) {
  constexpr std::size_t tile = TileMemory<Shape>::size;
  constexpr std::size_t portion_size = (DigitChain::count_limit - 1) / tile * tile;
  constexpr std::size_t portion_starts = key_digits * digit_values;
  const std::size_t size = job.keys.size();
  const std::size_t portions = divided_up(size, portion_size);

  DeviceSortPlan plan;
  const auto seen = reserve<std::uint32_t>(plan.scratch_bytes, 1);
  const auto tickets = reserve<unsigned>(plan.scratch_bytes, portions * key_digits);
  const auto starts = reserve<KeyCount>(plan.scratch_bytes, (portions + 1) * portion_starts);
  const auto states = reserve<std::uint32_t>(plan.scratch_bytes, divided_up(size, tile) * digit_values);
  const std::size_t zeroed_bytes = plan.scratch_bytes;
  const Passes passes(job, digit_bits, plan.scratch_bytes);

  const auto count = [=](std::byte* scratch, cudaStream_t stream) {
    cudaMemsetAsync(scratch, 0, zeroed_bytes, stream);
    find_digit_starts<<<gpu.census_blocks(size, 8192), census_threads, 0, stream>>>(
        job.keys.data(), size, KeyOrder(job.type), starts.in(scratch).data(), seen.in(scratch).data());
  };
  plan.steps.push_back({"sort count", count});
  for (unsigned place = 0; place < passes.count(); ++place) {
    const auto move = [=](std::byte* scratch, cudaStream_t stream) {
      constexpr int shared_bytes = sizeof(TileMemory<Shape>);
      cudaFuncSetAttribute(sort_by_digit<Shape>, cudaFuncAttributeMaxDynamicSharedMemorySize, shared_bytes);
      const PassArrays arrays = passes.arrays(place, scratch);
      for (std::size_t portion = 0; portion < portions; ++portion) {
        const std::size_t first = portion * portion_size;
        KeyCount* const own_starts = &starts.in(scratch)[portion * portion_starts + place * digit_values];
        const DigitPass pass{.keys = arrays.keys + first,
                             .values = Shape::has_values ? arrays.values + first : nullptr,
                             .size = static_cast<unsigned>(std::min(size - first, +portion_size)),
                             .sorted_keys = arrays.sorted_keys,
                             .sorted_values = arrays.sorted_values,
                             .starts = own_starts,
                             .next_starts = own_starts + portion_starts,
                             .chain = DigitChain(&tickets.in(scratch)[portion * key_digits + place],
                                                 &states.in(scratch)[first / tile * digit_values], place),
                             .read_as = arrays.read_as,
                             .written_as = arrays.written_as,
                             .place = place,
                             .prefetch_tiles = gpu.multiprocessors / 2};
        const auto tiles = static_cast<unsigned>(divided_up(pass.size, tile));
        sort_by_digit<Shape><<<tiles, Shape::threads, shared_bytes, stream>>>(pass);
      }
    };
    plan.steps.push_back({step_name("pass", place), move});
  }
  return plan;
}

unsigned counted_bins(const SortJob& job) { return std::max(1U << job.key_bits, +census_threads); }

DeviceSortPlan plan_counting_sort(const SortJob& job, const Limits& gpu) {
  const std::size_t size = job.keys.size();
  const unsigned bins = counted_bins(job);
  DeviceSortPlan plan;
  const auto seen = reserve<std::uint32_t>(plan.scratch_bytes, 1);
  const auto ends = reserve<KeyCount>(plan.scratch_bytes, bins);

  const auto count = [=, zeroed_bytes = plan.scratch_bytes](std::byte* scratch, cudaStream_t stream) {
    cudaMemsetAsync(scratch, 0, zeroed_bytes, stream);
    // Always the most, since another thread may be between this call and its launch.
    cudaFuncSetAttribute(find_run_ends, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         static_cast<int>(gpu.shared_bytes - census_shared_bytes));
    find_run_ends<<<gpu.census_blocks(size, bins), census_threads, bins * sizeof(unsigned), stream>>>(
        job.keys.data(), size, bins, ends.in(scratch).data(), seen.in(scratch).data());
  };
  const auto write = [=](std::byte* scratch, cudaStream_t stream) {
    write_runs<<<static_cast<unsigned>(divided_up(size, run_tile)), run_threads, 0, stream>>>(
        ends.in(scratch).data(), bins, seen.in(scratch).data(), ~0U << job.key_bits, job.sorted_keys.data(), size);
  };
  plan.steps.push_back({"sort count", count});
  plan.steps.push_back({"sort write", write});
  return plan;
}

__global__ void flag_keys(Split split) {
  if (own_item() < split.arrays.size) split.flag(own_item());
}

__global__ void scatter_keys(Split split) {
  if (own_item() < split.arrays.size) split.scatter(own_item());
}

}  // namespace

DeviceSortPlan plan_device_sort(const SortJob& job, int device) {
  check_sort_job(job);
  if (job.keys.empty()) return {};
  const Limits gpu(device);
  if (!job.values.empty()) return plan_radix_sort<PairTiles>(job, gpu);
  if (job.key_bits <= most_counted_bits &&
      counted_bins(job) * sizeof(unsigned) + census_shared_bytes <= gpu.shared_bytes) {
    return plan_counting_sort(job, gpu);
  }
  using Large = TileMemory<LargeKeyTiles>;
  if (LargeKeyTiles::blocks * sizeof(Large) <= gpu.shared_bytes &&
      job.keys.size() / Large::size >= gpu.multiprocessors) {
    return plan_radix_sort<LargeKeyTiles>(job, gpu);
  }
  return plan_radix_sort<SmallKeyTiles>(job, gpu);
}

DeviceSortPlan plan_device_split_sort(const SortJob& job, unsigned block_size) {
  check_sort_job(job);
  const unsigned blocks = blocks_for(job.keys.size(), block_size);
  if (job.keys.empty()) return {};
  DeviceSortPlan plan;
  const Splits splits(job, plan.scratch_bytes);
  const auto scan_scratch = reserve<std::byte>(plan.scratch_bytes, scan_scratch_bytes<std::uint32_t>(job.keys.size()));
  for (unsigned bit = 0; bit < splits.count(); ++bit) {
    const auto flag = [=](std::byte* scratch, cudaStream_t stream) {
      flag_keys<<<blocks, block_size, 0, stream>>>(splits.at(bit, scratch));
    };
    const auto add_up = [=](std::byte* scratch, cudaStream_t stream) {
      if (bit == 0) prepare_scan_scratch(scan_scratch.in(scratch), stream);
      const std::span<std::uint32_t> ones = splits.ones(scratch);
      scan<std::uint32_t>(ones, ones, ScanKind::inclusive, scan_scratch.in(scratch), stream);
    };
    const auto move = [=](std::byte* scratch, cudaStream_t stream) {
      scatter_keys<<<blocks, block_size, 0, stream>>>(splits.at(bit, scratch));
    };
    plan.steps.push_back({step_name("flag", bit), flag});
    plan.steps.push_back({step_name("scan", bit), add_up});
    plan.steps.push_back({step_name("split", bit), move});
  }
  return plan;
}

}  // namespace weft::kernels
