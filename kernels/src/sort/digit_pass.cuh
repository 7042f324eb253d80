#pragma once

// One pass of the radix sort: a block orders a tile by one digit in shared memory, learns by look-back where each
// digit's run belongs, and writes the runs there.
//
// A warp holds consecutive rows of 32 keys, and a cursor for each digit. Row by row, lanes that share a digit find each
// other by votes and take places in lane order, which keeps the sort stable.

#include "cuda/async_copy.cuh"
#include "cuda/warp.cuh"
#include "sort/digit_chain.cuh"
#include "sort/key_census.cuh"
#include "sort/key_order.hpp"

#include <cstdint>

namespace weft::kernels {

/// One kernel's work. Its keys are a portion of the array, small enough for a DigitChain.
struct DigitPass {
  const std::uint32_t* keys;
  const std::uint32_t* values;
  unsigned size;
  std::uint32_t* sorted_keys;  ///< The whole array.
  std::uint32_t* sorted_values;
  const KeyCount* starts;  ///< Where the portion's first key with each digit goes.
  KeyCount* next_starts;   ///< Receives the same for the next portion.
  DigitChain chain;
  KeyOrder read_as;  ///< Between passes the array holds ordinals, so only the first and the last translate.
  KeyOrder written_as;
  unsigned place;
  unsigned prefetch_tiles;  ///< How far ahead of its own tile a block asks the L2 cache for another.
};

template <class Shape>
struct TileMemory {
  static constexpr int warps = Shape::threads / warp_lanes;
  static constexpr unsigned size = Shape::threads * Shape::rows;
  static_assert(Shape::threads >= digit_values);

  std::uint32_t ordinals[size];
  std::uint32_t values[Shape::has_values ? size : 1];
  unsigned cursors[warps][digit_values];  ///< First each warp's counts, then its next free places.
  std::size_t targets[digit_values];      ///< The global address to which a run would send the tile's first place.
  unsigned run_bounds[digit_values + 1];
  unsigned digit_warp_totals[digit_values / warp_lanes];
  unsigned tile;
  /// Picks the digit out of an ordinal. Reading it anew keeps the compiler from saving every key's digit in a register.
  unsigned selector;
};

template <class Shape>
class TileSorter {
 public:
  using Memory = TileMemory<Shape>;

  __device__ TileSorter(const DigitPass& pass, Memory& memory)
      : pass_(pass),
        memory_(memory),
        tile_(memory.tile),
        size_(min(Memory::size, pass.size - tile_ * Memory::size)),
        selector_(memory.selector),
        cursors_(memory.cursors[warp_index()]) {}

  __device__ void sort() {
    prefetch();
    load(pass_.keys, ordinals_, pass_.read_as.key(~0U));
    count();
    if constexpr (Shape::has_values) load(pass_.values, values_, 0);
    __syncthreads();
    const Run run = set_cursors();
    // One warp alone would write a long run.
    const bool by_runs = __syncthreads_or(run.size > Memory::size / 4) == 0 && Shape::writes_by_runs && is_whole();
    selector_ = memory_.selector;
    stage_rows();
    if (has_digit()) find_destination(run);
    __syncthreads();
    by_runs ? write_by_runs() : write_by_rows();
  }

 private:
  static constexpr int rows = Shape::rows;
  static constexpr std::size_t word = sizeof(std::uint32_t);

  /// The tile's keys with one digit.
  struct Run {
    unsigned start;
    unsigned size;
  };

  __device__ static bool has_digit() { return threadIdx.x < digit_values; }
  __device__ static unsigned first_place() { return warp_index() * rows * warp_lanes + lane_index(); }
  __device__ bool is_whole() const { return size_ == Memory::size; }
  __device__ unsigned digit(std::uint32_t ordinal) const {
    unsigned byte;
    asm("prmt.b32 %0, %1, 0, %2;" : "=r"(byte) : "r"(ordinal), "r"(selector_));
    return byte;
  }

  /// With values it only crowds the writes out of the cache.
  __device__ void prefetch() const {
    if constexpr (has_bulk_copy && !Shape::has_values) {
      const unsigned ahead = tile_ + pass_.prefetch_tiles;
      if (threadIdx.x != 0 || ahead + 2 >= gridDim.x) return;
      const auto address = reinterpret_cast<std::uintptr_t>(pass_.keys + ahead * Memory::size);
      bulk_prefetch(reinterpret_cast<const void*>((address + 15) / 16 * 16), Memory::size * word);
    }
  }

  /// The last tile is padded with keys that come last.
  __device__ void load(const std::uint32_t* array, std::uint32_t (&items)[rows], std::uint32_t padding) const {
    const std::uint32_t* const mine = array + (tile_ * Memory::size + first_place());
    if (is_whole()) {
#pragma unroll
      for (int row = 0; row < rows; ++row) items[row] = mine[row * warp_lanes];
    } else {
      const int left = static_cast<int>(size_ - first_place());
#pragma unroll
      for (int row = 0; row < rows; ++row) items[row] = row * warp_lanes < left ? mine[row * warp_lanes] : padding;
    }
  }

  __device__ void count() {
#pragma unroll
    for (unsigned first = 0; first < digit_values; first += warp_lanes) cursors_[first + lane_index()] = 0;
    __syncwarp();
    if (!pass_.read_as.is_identity()) {
#pragma unroll
      for (int row = 0; row < rows; ++row) ordinals_[row] = pass_.read_as.ordinal(ordinals_[row]);
    }
#pragma unroll
    for (int row = 0; row < rows; ++row) atomicAdd(&cursors_[digit(ordinals_[row])], 1U);
  }

  /// Turns the counts into cursors. Returns the run of the thread's digit, if it has one.
  __device__ Run set_cursors() const {
    Run run{};
    if (has_digit()) {
#pragma unroll
      for (int warp = 0; warp < Memory::warps; ++warp) run.size += memory_.cursors[warp][threadIdx.x];
      pass_.chain.publish(tile_, threadIdx.x, run.size);
      const Prefix<unsigned> prefix = warp_prefix(run.size);
      if (lane_index() == 0) memory_.digit_warp_totals[warp_index()] = prefix.total;
      run.start = prefix.before;
    }
    __syncthreads();
    if (has_digit()) {
#pragma unroll
      for (int warp = 0; warp < static_cast<int>(digit_values) / warp_lanes - 1; ++warp) {
        if (warp < warp_index()) run.start += memory_.digit_warp_totals[warp];
      }
      memory_.run_bounds[threadIdx.x + 1] = run.start + run.size;
      unsigned next = run.start;
#pragma unroll
      for (int warp = 0; warp < Memory::warps; ++warp) {
        const unsigned count = memory_.cursors[warp][threadIdx.x];
        memory_.cursors[warp][threadIdx.x] = next;
        next += count;
      }
    }
    return run;
  }

  __device__ void stage(int row, unsigned at) const {
    memory_.ordinals[at] = ordinals_[row];
    if constexpr (Shape::has_values) memory_.values[at] = values_[row];
  }

  __device__ static unsigned lanes_with(unsigned digit) {
    unsigned lanes = all_lanes;
#pragma unroll
    for (unsigned bit = 1; bit < digit_values; bit *= 2) {
      // In C++ this takes an instruction more.
      asm volatile(
          "{ .reg .pred set; .reg .b32 votes; and.b32 votes, %1, %2; setp.ne.u32 set, votes, 0;"
          "  vote.sync.ballot.b32 votes, set, 0xffffffff; @!set not.b32 votes, votes; and.b32 %0, %0, votes; }"
          : "+r"(lanes)
          : "r"(digit), "r"(bit));
    }
    return lanes;
  }

  __device__ void stage_rows() const {
    const std::uint32_t sample = __shfl_sync(all_lanes, ordinals_[0], 0);
    std::uint32_t differences = 0;
#pragma unroll
    for (int row = 0; row < rows; ++row) differences |= ordinals_[row] ^ sample;
    if (__all_sync(all_lanes, digit(differences) == 0)) {
      const unsigned first = cursors_[digit(sample)] + lane_index();
#pragma unroll
      for (int row = 0; row < rows; ++row) stage(row, first + row * warp_lanes);
      return;
    }
    const unsigned earlier_lanes = (1U << lane_index()) - 1;
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const unsigned mine = digit(ordinals_[row]);
      const unsigned peers = lanes_with(mine);
      const unsigned at = cursors_[mine] + __popc(peers & earlier_lanes);
      __syncwarp();
      if (peers >> lane_index() == 1) cursors_[mine] = at + 1;
      __syncwarp();
      stage(row, at);
    }
  }

  __device__ void find_destination(Run run) const {
    const KeyCount first = pass_.starts[threadIdx.x];
    const KeyCount start = first + pass_.chain.template count_before<Shape::window>(tile_, threadIdx.x, run.size);
    memory_.targets[threadIdx.x] = __cvta_generic_to_global(pass_.sorted_keys) + (start - run.start) * word;
    if (tile_ == gridDim.x - 1) pass_.next_starts[threadIdx.x] = start + run.size;
  }

  __device__ static std::uint32_t* global_words(std::size_t address) {
    return static_cast<std::uint32_t*>(__cvta_global_to_generic(address));
  }

  /// `target` is that of the key's digit.
  __device__ void write(std::size_t target, unsigned at, std::uint32_t ordinal) const {
    const std::size_t address = target + at * word;
    *global_words(address) = pass_.written_as.key(ordinal);
    if constexpr (Shape::has_values) {
      const std::size_t to_values =
          __cvta_generic_to_global(pass_.sorted_values) - __cvta_generic_to_global(pass_.sorted_keys);
      *global_words(address + to_values) = memory_.values[at];
    }
  }

  __device__ void write_by_rows() const {
#pragma unroll 4
    for (int row = 0; row * Shape::threads + threadIdx.x < size_; ++row) {
      const unsigned at = row * Shape::threads + threadIdx.x;
      const std::uint32_t ordinal = memory_.ordinals[at];
      write(memory_.targets[digit(ordinal)], at, ordinal);
    }
  }

  /// A warp takes a run at a time and writes each of its cache lines at once: more instructions, but fewer requests.
  __device__ void write_by_runs() const {
    constexpr int usual_lines = 3;
#pragma unroll 2
    for (unsigned run = warp_index(); run < digit_values; run += Memory::warps) {
      const int begin = memory_.run_bounds[run];
      const int end = memory_.run_bounds[run + 1];
      const std::size_t target = memory_.targets[run];
      const int into_line = static_cast<int>((static_cast<unsigned>(target / word) + begin) % warp_lanes);
#pragma unroll 1
      for (int first = begin - into_line + lane_index(); first < end; first += usual_lines * warp_lanes) {
#pragma unroll
        for (int line = 0; line < usual_lines; ++line) {
          const int at = first + line * warp_lanes;
          if (at >= begin && at < end) write(target, at, memory_.ordinals[at]);
        }
      }
    }
  }

  const DigitPass& pass_;
  Memory& memory_;
  unsigned tile_;
  unsigned size_;
  unsigned selector_;
  unsigned* cursors_;
  std::uint32_t ordinals_[rows];
  std::uint32_t values_[Shape::has_values ? rows : 1];
};

/// It takes a block for each tile, and a TileMemory of dynamic shared memory.
template <class Shape>
__global__ void __launch_bounds__(Shape::threads, Shape::blocks) sort_by_digit(const __grid_constant__ DigitPass pass) {
  extern __shared__ uint4 tile_memory[];
  auto& memory = *reinterpret_cast<TileMemory<Shape>*>(tile_memory);
  if (threadIdx.x == 0) {
    memory.tile = pass.chain.draw();
    memory.run_bounds[0] = 0;
    memory.selector = 0x4440 + pass.place;
  }
  __syncthreads();
  TileSorter<Shape>(pass, memory).sort();
}

}  // namespace weft::kernels
