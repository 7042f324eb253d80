#include <weft/kernels/detail/rounding.hpp>
#include <weft/kernels/detail/textbook_cuda.hpp>
#include <weft/kernels/scan_cuda.hpp>
#include <weft/kernels/sort_cuda.hpp>

#include "cuda/thread_per_item.cuh"
#include "sort/counting_sort.cuh"
#include "sort/digit_pass.cuh"
#include "sort/key_census.cuh"
#include "sort/passes.hpp"
#include "sort/split.hpp"

#include <algorithm>
#include <bit>

namespace weft::kernels {
namespace {

enum class Tiles { keys, pairs, pairs_by_runs };

template <int Threads, int Rows, int Window, Tiles Kind>
struct PassShape {
  static constexpr int threads = Threads;
  static constexpr int rows = Rows;      ///< Keys for each thread.
  static constexpr int blocks = 2;       ///< That a multiprocessor should hold, which limits the registers.
  static constexpr int window = Window;  ///< See DigitChain.
  static constexpr bool has_values = Kind != Tiles::keys;
  static constexpr bool writes_by_runs = Kind == Tiles::pairs_by_runs;
};

// Larger tiles write longer runs. None is a power of two, or consecutive keys would all be staged in one bank. The
// small ones fit the 64 KiB of shared memory that every GPU offers.
using LargeKeyTiles = PassShape<512, 31, 4, Tiles::keys>;
using SmallKeyTiles = PassShape<512, 15, 8, Tiles::keys>;
using LargePairTiles = PassShape<384, 30, 4, Tiles::pairs_by_runs>;
using SmallPairTiles = PassShape<512, 11, 8, Tiles::pairs>;
static_assert(sizeof(TileMemory<SmallKeyTiles>) <= 0x10000 && sizeof(TileMemory<SmallPairTiles>) <= 0x10000);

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

  [[nodiscard]] unsigned census_words() const { return (shared_bytes - census_shared_bytes) / sizeof(unsigned); }

  /// Always the most, since another thread may be between this call and its launch.
  template <class Kernel>
  void allow_census_words(Kernel* kernel) const {
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                         static_cast<int>(census_words() * sizeof(unsigned)));
  }

  unsigned multiprocessors;
  unsigned shared_bytes;
};

template <class Shape>
DeviceSortPlan plan_radix_sort(const SortJob& job, const Limits& gpu, KeyLimit limit) {
  constexpr std::size_t tile = TileMemory<Shape>::size;
  constexpr std::size_t portion_size = (DigitChain::count_limit - 1) / tile * tile;
  constexpr std::size_t portion_starts = key_digits * digit_values;
  const std::size_t size = job.keys.size();
  const std::size_t portions = divided_up(size, portion_size);

  DeviceSortPlan plan;
  const auto tickets = reserve<unsigned>(plan.scratch_bytes, portions * key_digits);
  const auto starts = reserve<KeyCount>(plan.scratch_bytes, (portions + 1) * portion_starts);
  const auto states = reserve<std::uint32_t>(plan.scratch_bytes, divided_up(size, tile) * digit_values);
  const std::size_t zeroed_bytes = plan.scratch_bytes;
  const Passes passes(job, digit_bits, plan.scratch_bytes);

  const auto count = [=](std::byte* scratch, cudaStream_t stream) {
    cudaMemsetAsync(scratch, 0, zeroed_bytes, stream);
    const unsigned copies = std::min(16U, std::bit_floor(gpu.census_words() / census_threads));
    gpu.allow_census_words(find_digit_starts);
    find_digit_starts<<<gpu.census_blocks(size, 8192), census_threads, copies * census_threads * sizeof(unsigned),
                        stream>>>(job.keys.data(), size, KeyOrder(job.type), copies, starts.in(scratch).data(), limit);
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
                             .prefetch_tiles = gpu.multiprocessors / 4};
        const auto tiles = static_cast<unsigned>(divided_up(pass.size, tile));
        sort_by_digit<Shape><<<tiles, Shape::threads, shared_bytes, stream>>>(pass);
      }
    };
    plan.steps.push_back({step_name("pass", place), move});
  }
  return plan;
}

/// Takes the large tiles if they fit, and every multiprocessor gets one.
template <class Large, class Small>
DeviceSortPlan plan_in_either(const SortJob& job, const Limits& gpu, KeyLimit limit) {
  const bool is_large = Large::blocks * sizeof(TileMemory<Large>) <= gpu.shared_bytes &&
                        job.keys.size() / TileMemory<Large>::size >= gpu.multiprocessors;
  return is_large ? plan_radix_sort<Large>(job, gpu, limit) : plan_radix_sort<Small>(job, gpu, limit);
}

unsigned counted_bins(const SortJob& job) { return std::max(1U << job.key_bits, +census_threads); }

DeviceSortPlan plan_counting_sort(const SortJob& job, const Limits& gpu, KeyLimit limit) {
  const std::size_t size = job.keys.size();
  const unsigned bins = counted_bins(job);
  DeviceSortPlan plan;
  const auto is_broken = reserve<bool>(plan.scratch_bytes, 1);
  const auto ends = reserve<KeyCount>(plan.scratch_bytes, bins);

  const auto count = [=, zeroed_bytes = plan.scratch_bytes](std::byte* scratch, cudaStream_t stream) {
    cudaMemsetAsync(scratch, 0, zeroed_bytes, stream);
    gpu.allow_census_words(find_run_ends);
    find_run_ends<<<gpu.census_blocks(size, bins), census_threads, bins * sizeof(unsigned), stream>>>(
        job.keys.data(), size, bins, ends.in(scratch).data(), limit, is_broken.in(scratch).data());
  };
  const auto write = [=](std::byte* scratch, cudaStream_t stream) {
    // A thread's searches follow one another, so few keys are spread over as many threads as the GPU holds.
    const auto rows = static_cast<unsigned>(std::min<std::size_t>(divided_up(size, 2048 * gpu.multiprocessors), 32));
    write_runs<<<static_cast<unsigned>(divided_up(size, rows * run_threads)), run_threads, 0, stream>>>(
        ends.in(scratch).data(), bins, is_broken.in(scratch).data(), rows, job.sorted_keys.data(), size);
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

DeviceSortPlan plan_device_sort(const SortJob& job, int device, std::uint32_t* wide_key) {
  check_sort_job(job);
  if (job.keys.empty()) return {};
  const Limits gpu(device);
  const KeyLimit limit{~0U >> (32 - job.key_bits), wide_key};
  if (!job.values.empty()) return plan_in_either<LargePairTiles, SmallPairTiles>(job, gpu, limit);
  if (job.key_bits <= most_counted_bits && counted_bins(job) <= gpu.census_words()) {
    return plan_counting_sort(job, gpu, limit);
  }
  return plan_in_either<LargeKeyTiles, SmallKeyTiles>(job, gpu, limit);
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
