#pragma once

// One pass of the radix sort: a block orders a tile by one digit in shared memory, learns by look-back where each
// digit's run belongs, and writes the runs there.
//
// Ranking. A key's place in the tile comes from its warp's cursor for its digit. Lanes that share a digit must take
// places in lane order, and finding them by votes, a bit at a time, costs more than the memory traffic. One atomic
// addition does it all if the hardware serves colliding lanes in lane order, which CUDA does not promise. So the block
// guesses that it does, checks the order while it writes, and does the tile again by votes if the check fails.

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
  static_assert(Shape::threads >= digit_values && size <= 0x10000);

  std::uint32_t ordinals[size];
  std::uint32_t values[Shape::has_values ? size : 1];   ///< In the order of the input.
  std::uint16_t origins[Shape::has_values ? size : 1];  ///< Where in the tile each key came from.
  unsigned cursors[warps][digit_values];                ///< First each warp's counts, then its next free places.
  std::size_t targets[digit_values];  ///< The global address to which a run would send the tile's first place.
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

  /// Returns false if a guess was wrong, which only the first try makes.
  template <bool IsFirstTry>
  __device__ bool sort() {
    if (IsFirstTry) prefetch();
    load_keys();
    if constexpr (Shape::has_values && IsFirstTry) start_to_load_values();
    count();
    __syncthreads();
    const Run run = set_cursors(IsFirstTry);
    // Lanes that collide take turns, so votes are faster for a tile that one digit dominates.
    const bool guesses = __syncthreads_or(run.size > Memory::size / 4) == 0 && IsFirstTry && is_whole();
    selector_ = memory_.selector;
    guesses ? stage_by_atomics() : stage_by_votes();
    if (IsFirstTry && has_digit()) find_destination(run);
    if constexpr (Shape::has_values) finish_copies();
    __syncthreads();
    if (guesses) {
      return __syncthreads_and(pass_.written_as.is_identity() ? write_and_check<false>() : write_and_check<true>()) !=
             0;
    }
    write_part();
    return true;
  }

 private:
  static constexpr int rows = Shape::rows;
  static constexpr std::size_t word = sizeof(std::uint32_t);

  /// The tile's keys with one digit.
  struct Run {
    unsigned start;
    unsigned size;
  };

  __device__ static bool has_digit() { return Shape::threads == digit_values || threadIdx.x < digit_values; }
  __device__ static unsigned origin(int row) { return (warp_index() * rows + row) * warp_lanes + lane_index(); }
  __device__ bool is_whole() const { return size_ == Memory::size; }
  __device__ unsigned digit(std::uint32_t ordinal) const {
    unsigned byte;
    asm("prmt.b32 %0, %1, 0, %2;" : "=r"(byte) : "r"(ordinal), "r"(selector_));
    return byte;
  }

  __device__ void prefetch() const {
    if constexpr (has_bulk_copy) {
      const unsigned ahead = tile_ + pass_.prefetch_tiles;
      if (threadIdx.x != 0 || ahead + 2 >= gridDim.x) return;
      const auto fetch = [&](const std::uint32_t* array) {
        const auto address = reinterpret_cast<std::uintptr_t>(array + ahead * Memory::size);
        bulk_prefetch(reinterpret_cast<const void*>(address / 16 * 16), Memory::size * sizeof(*array));
      };
      fetch(pass_.keys);
      if constexpr (Shape::has_values) fetch(pass_.values);
    }
  }

  /// The last tile is padded with keys that come last.
  __device__ void load_keys() {
    const std::uint32_t* const mine = pass_.keys + (tile_ * Memory::size + origin(0));
    if (is_whole()) {
#pragma unroll
      for (int row = 0; row < rows; ++row) ordinals_[row] = mine[row * warp_lanes];
    } else {
      const int left = static_cast<int>(size_ - origin(0));
      const std::uint32_t padding = pass_.read_as.key(~0U);
#pragma unroll
      for (int row = 0; row < rows; ++row) ordinals_[row] = row * warp_lanes < left ? mine[row * warp_lanes] : padding;
    }
  }

  __device__ void start_to_load_values() const {
    const std::uint32_t* const mine = pass_.values + (tile_ * Memory::size + origin(0));
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      if (origin(row) < size_) start_copy(&memory_.values[origin(row)], mine + row * warp_lanes);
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
  __device__ Run set_cursors(bool publishes) const {
    Run run{};
    if (has_digit()) {
#pragma unroll
      for (int warp = 0; warp < Memory::warps; ++warp) run.size += memory_.cursors[warp][threadIdx.x];
      if (publishes) pass_.chain.publish(tile_, threadIdx.x, run.size);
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
    if constexpr (Shape::has_values) memory_.origins[at] = static_cast<std::uint16_t>(origin(row));
  }

  __device__ void stage_by_atomics() const {
    constexpr int batch = 4;
    static_assert(rows % batch == 0);
#pragma unroll
    for (int first = 0; first < rows; first += batch) {
      unsigned places[batch];
#pragma unroll
      for (int i = 0; i < batch; ++i) places[i] = atomicAdd(&cursors_[digit(ordinals_[first + i])], 1U);
#pragma unroll
      for (int i = 0; i < batch; ++i) stage(first + i, places[i]);
    }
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

  __device__ void stage_by_votes() const {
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

  template <bool Translates>
  __device__ void write(int row) const {
    const unsigned at = row * Shape::threads + threadIdx.x;
    const std::uint32_t ordinal = memory_.ordinals[at];
    const std::size_t column = memory_.targets[digit(ordinal)] + threadIdx.x * word;
    global_words(column)[row * Shape::threads] = Translates ? pass_.written_as.key(ordinal) : ordinal;
    if constexpr (Shape::has_values) {
      const std::size_t to_values =
          __cvta_generic_to_global(pass_.sorted_values) - __cvta_generic_to_global(pass_.sorted_keys);
      global_words(column + to_values)[row * Shape::threads] = memory_.values[memory_.origins[at]];
    }
  }

  __device__ void write_part() const {
#pragma unroll 4
    for (int row = 0; row * Shape::threads + threadIdx.x < size_; ++row) write<true>(row);
  }

  /// What never falls along a tile that is rightly staged. Keys alone need only be in order by this digit and the lower
  /// ones, for which the earlier passes have sorted them.
  __device__ std::uint32_t rank(unsigned at) const {
    if constexpr (Shape::has_values) {
      return digit(memory_.ordinals[at]) << 16 | memory_.origins[at];
    } else {
      return memory_.ordinals[at] << (key_digits - 1 - pass_.place) * digit_bits;
    }
  }

  template <bool Translates>
  __device__ bool write_and_check() const {
    bool is_in_order = true;
#pragma unroll
    for (int row = 0; row < rows; ++row) {
      const unsigned at = row * Shape::threads + threadIdx.x;
      is_in_order &= rank(row == 0 && at == 0 ? 0 : at - 1) <= rank(at);
      write<Translates>(row);
    }
    return is_in_order;
  }

  const DigitPass& pass_;
  Memory& memory_;
  unsigned tile_;
  unsigned size_;
  unsigned selector_;
  unsigned* cursors_;
  std::uint32_t ordinals_[rows];
};

/// It takes a block for each tile, and a TileMemory of dynamic shared memory.
template <class Shape>
__global__ void __launch_bounds__(Shape::threads, Shape::blocks) sort_by_digit(const __grid_constant__ DigitPass pass) {
  extern __shared__ uint4 tile_memory[];
  auto& memory = *reinterpret_cast<TileMemory<Shape>*>(tile_memory);
  if (threadIdx.x == 0) {
    memory.tile = pass.chain.draw();
    memory.selector = 0x4440 + pass.place;
  }
  __syncthreads();
  if (!TileSorter<Shape>(pass, memory).template sort<true>()) {
    TileSorter<Shape>(pass, memory).template sort<false>();
  }
}

}  // namespace weft::kernels
