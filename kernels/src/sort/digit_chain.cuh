#pragma once

// Decoupled look-back for every digit at once: a thread learns how many keys with its digit the earlier tiles hold.
//
// Tickets. A block works on the tile that it draws from a counter, so every earlier tile belongs to a block that is
// already running. A tile publishes its own counts before it waits, so each wait ends.
//
// States. A state is one word, a tag and a count, so no access needs ordering. It goes from stale to `own` (the tile's
// count) to `running` (that and all before). A pass leaves every state running, and passes take turns between two tags
// for it, so what one leaves is stale to the next. The states are zeroed before the first.

#include "sort/key_order.hpp"

#include <cstddef>
#include <cstdint>

namespace weft::kernels {

class DigitChain {
 public:
  /// A chain's tiles hold fewer keys than this in all.
  static constexpr std::uint32_t count_limit = 1U << 30;

  DigitChain(unsigned* tickets, std::uint32_t* states, unsigned pass)
      : tickets_(tickets), states_(states), running_(pass % 2 == 0 ? count_limit : 0) {}

  __device__ unsigned draw() const { return atomicAdd(tickets_, 1U); }

  __device__ void publish(unsigned tile, unsigned digit, unsigned count) const {
    write(tile, digit, (tile == 0 ? running_ : own) | count);
  }

  /// Follows `publish`. It reads `Window` states at a time, since each trip to the L2 cache takes as long as it takes a
  /// dozen tiles to start.
  template <int Window>
  __device__ unsigned count_before(unsigned tile, unsigned digit, unsigned count) const {
    if (tile == 0) return 0;
    unsigned before = 0;
    for (int nearest = static_cast<int>(tile) - 1;;) {
      std::uint32_t states[Window];
#pragma unroll
      for (int i = 0; i < Window; ++i) states[i] = read(max(nearest - i, 0), digit);
#pragma unroll
      for (int i = 0; i < Window; ++i) {
        const std::uint32_t tag = states[i] & ~(count_limit - 1);
        if (tag != own && tag != running_) break;
        before += states[i] - tag;
        --nearest;
        if (tag == running_) {
          write(tile, digit, running_ | (before + count));
          return before;
        }
      }
    }
  }

 private:
  static constexpr std::uint32_t own = 2 * count_limit;

  __device__ std::size_t address(unsigned tile, unsigned digit) const {
    return __cvta_generic_to_global(states_ + (tile * digit_values + digit));
  }

  __device__ void write(unsigned tile, unsigned digit, std::uint32_t state) const {
    asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" ::"l"(address(tile, digit)), "r"(state) : "memory");
  }

  __device__ std::uint32_t read(unsigned tile, unsigned digit) const {
    std::uint32_t state;
    asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(state) : "l"(address(tile, digit)) : "memory");
    return state;
  }

  unsigned* tickets_;
  std::uint32_t* states_;
  std::uint32_t running_;
};

}  // namespace weft::kernels
