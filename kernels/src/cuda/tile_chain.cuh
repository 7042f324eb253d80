#pragma once

// Decoupled look-back: each block of one kernel learns the sum of the tiles before its own.
//
// Tickets. A block works on the tile that it draws from a counter, so every earlier tile belongs to a block that is
// already running. A tile publishes its own sum before it waits, so each wait ends whatever order blocks start in.
//
// States. A tile's state goes from missing to `own` (its sum) to `running` (its sum and all before). It is two words,
// each a tag and half of the value. A reader trusts it only when the tags agree, so no access needs ordering.
//
// Generations. Nothing clears the states between kernels. The counter's upper half is a generation, which is part of
// every tag, and a state of another generation is missing. The block that draws the last ticket begins the next
// generation; all the others have read theirs by then. It lives on the device, so a replayed graph advances it too.
// A tag holds 30 bits of it. So that no state lasts until those bits recur, each kernel also erases one state that it
// does not use, going round them all.

#include "cuda/warp.cuh"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace weft::kernels {

struct Ticket {
  unsigned tile;
  unsigned generation;
};

/// A view of scratch memory that was zeroed once, for kernels that have a block for each tile and run one at a time.
class TileChain {
 public:
  [[nodiscard]] static constexpr std::size_t scratch_bytes(std::size_t tiles) {
    return counter_bytes + tiles * sizeof(State);
  }

  [[nodiscard]] static bool fits(std::span<std::byte> scratch, std::size_t tiles) {
    return tiles <= most_tiles && scratch.size() >= scratch_bytes(tiles) &&
           reinterpret_cast<std::uintptr_t>(scratch.data()) % alignof(State) == 0;
  }

  /// The scratch fits at least one tile.
  explicit TileChain(std::span<std::byte> scratch)
      : counter_(reinterpret_cast<Word*>(scratch.data())),
        states_(reinterpret_cast<State*>(scratch.data() + counter_bytes)),
        capacity_(static_cast<unsigned>(std::min((scratch.size() - counter_bytes) / sizeof(State), most_tiles))) {}

  /// One thread of each block calls it, once.
  __device__ Ticket draw() const {
    const Word drawn = atomicAdd(counter_, Word{1});
    const Ticket ticket{static_cast<unsigned>(drawn), static_cast<unsigned>(drawn >> 32)};
    if (ticket.tile == gridDim.x - 1) {
      atomicExch(counter_, Word{ticket.generation + 1} << 32);
      if (const unsigned unused = ticket.generation % capacity_; unused >= gridDim.x) write(unused, {});
    }
    return ticket;
  }

  /// Publishes `own`, the tile's sum, and returns the sum of all earlier tiles. One warp of each block calls it, once.
  template <class Sum>
  __device__ Sum sum_before(Ticket ticket, Sum own) const {
    Sum before{};
    if (ticket.tile != 0) {
      publish(ticket, Status::own, own);
      before = warp_sum(look_back<Sum>(ticket));
    }
    publish(ticket, Status::running, before + own);
    return before;
  }

 private:
  using Word = unsigned long long;

  enum class Status : unsigned { own = 1, running = 2 };

  struct alignas(16) State {
    Word low;
    Word high;

    template <class Sum>
    __device__ static State of(unsigned generation, Status status, Sum sum) {
      Word bits = 0;
      memcpy(&bits, &sum, sizeof(sum));
      const Word upper = Word{tag(generation, status)} << 32;
      return {upper | (bits & 0xFFFFFFFF), upper | (bits >> 32)};
    }

    __device__ static unsigned tag(unsigned generation, Status status) {
      return generation << 2 | static_cast<unsigned>(status);
    }

    __device__ bool is(unsigned generation, Status status) const {
      return low >> 32 == tag(generation, status) && high >> 32 == tag(generation, status);
    }

    template <class Sum>
    __device__ Sum sum() const {
      const Word bits = high << 32 | (low & 0xFFFFFFFF);
      Sum value;
      memcpy(&value, &bits, sizeof(value));
      return value;
    }
  };

  static constexpr std::size_t counter_bytes = 128;  // A cache line of its own, which nobody polls.
  static constexpr std::size_t most_tiles = std::size_t{1} << 28;
  static constexpr unsigned pause_ns = 200;  // Before it looks again for a state that was missing.

  __device__ void write(unsigned tile, State state) const {
    asm volatile("st.relaxed.gpu.global.v2.u64 [%0], {%1, %2};"
                 :
                 : "l"(__cvta_generic_to_global(states_ + tile)), "l"(state.low), "l"(state.high)
                 : "memory");
  }

  /// Before the first tile stands a running sum of zero.
  __device__ State read(int tile, unsigned generation) const {
    State state = State::of(generation, Status::running, 0U);
    if (tile >= 0) {
      asm volatile("ld.relaxed.gpu.global.v2.u64 {%0, %1}, [%2];"
                   : "=l"(state.low), "=l"(state.high)
                   : "l"(__cvta_generic_to_global(states_ + tile))
                   : "memory");
    }
    return state;
  }

  template <class Sum>
  __device__ void publish(Ticket ticket, Status status, Sum sum) const {
    if (lane_index() == 0) write(ticket.tile, State::of(ticket.generation, status, sum));
  }

  /// This lane's share of the sum before the tile. It reads 32 states at a time, lane 0 the nearest.
  template <class Sum>
  __device__ Sum look_back(Ticket ticket) const {
    Sum share{};
    for (int tile = static_cast<int>(ticket.tile) - 1 - lane_index();;) {
      const State state = read(tile, ticket.generation);
      const unsigned running = __ballot_sync(all_lanes, state.is(ticket.generation, Status::running));
      const unsigned present = running | __ballot_sync(all_lanes, state.is(ticket.generation, Status::own));
      const unsigned needed = running ^ (running - 1);  // The lanes up to the nearest running sum, or all.
      if ((needed & ~present) != 0) {
        __nanosleep(pause_ns);
        continue;
      }
      if ((needed >> lane_index() & 1) != 0) share += state.sum<Sum>();
      if (running != 0) return share;
      tile -= warp_lanes;
    }
  }

  Word* counter_;
  State* states_;
  unsigned capacity_;
};

}  // namespace weft::kernels
