#include <weft/kernels/compact.hpp>

#include "compaction/picker.hpp"
#include "simd/targets.hpp"

#include <weft/kernels/detail/overlap.hpp>
#include <weft/kernels/detail/textbook.hpp>

#include <immintrin.h>

#include <array>
#include <bit>
#include <stdexcept>
#include <string>

namespace weft::kernels {
namespace {

constexpr std::size_t lanes = 8;

/// For each set of lanes, their numbers in order, a byte each.
constexpr auto packing_orders = [] {
  std::array<std::uint64_t, 1U << lanes> orders{};
  for (std::size_t set = 0; set < orders.size(); ++set) {
    for (std::size_t lane = lanes; lane-- > 0;) {
      if ((set >> lane & 1) != 0) orders[set] = orders[set] << 8 | lane;
    }
  }
  return orders;
}();

/// Writes every candidate and moves on only past the picked ones, since a branch on the data would be mispredicted.
template <class Pick>
std::size_t pack_plainly(Pick picker, std::size_t begin, std::size_t end, typename Pick::Output* packed) {
  std::size_t count = 0;
  for (std::size_t i = begin; i < end; ++i) {
    const bool is_picked = picker.picks(i);
    packed[count] = picker.result(i);
    count += is_picked ? 1 : 0;
  }
  return count;
}

/// A bit for each lane.
template <class T>
WEFT_TARGET_AVX2 unsigned equal_lanes(__m256i a, __m256i b) {
  if constexpr (std::is_floating_point_v<T>) {
    return _mm256_movemask_ps(_mm256_cmp_ps(_mm256_castsi256_ps(a), _mm256_castsi256_ps(b), _CMP_EQ_OQ));
  } else {
    return _mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpeq_epi32(a, b)));
  }
}

/// For input and output of 32 bits.
template <class Pick>
WEFT_TARGET_AVX2 std::size_t pack_lanes(Pick picker, std::size_t begin, std::size_t end,
                                        typename Pick::Output* packed) {
  using T = Pick::Input;
  // The processor's own prefetcher stops at the end of a page.
  constexpr std::size_t page = 4096 / sizeof(T);
  std::size_t count = 0;
  std::size_t i = begin;
  for (; i + lanes <= end; i += lanes) {
    if (i + page < end) __builtin_prefetch(picker.input + i + page, 0, 2);
    const __m256i values = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(picker.input + i));
    const unsigned picked =
        Pick::picks_repeats
            ? equal_lanes<T>(values, _mm256_loadu_si256(reinterpret_cast<const __m256i*>(picker.input + i + 1)))
            : equal_lanes<T>(values, _mm256_setzero_si256()) ^ 0xFF;
    const __m256i order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(static_cast<std::int64_t>(packing_orders[picked])));
    const __m256i results = Pick::picks_repeats ? _mm256_add_epi32(order, _mm256_set1_epi32(static_cast<int>(i)))
                                                : _mm256_permutevar8x32_epi32(values, order);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(packed + count), results);
    count += std::popcount(picked);
  }
  return count + pack_plainly(picker, i, end, packed + count);
}

}  // namespace

void Selection::check(std::size_t largest_index) const {
  const std::string name = rule_ == Rule::repeats ? "repeats" : "compact";
  if (output_.size() / output_width_ < candidates()) {
    throw std::invalid_argument(name + " needs room for " + std::to_string(candidates()) + " results, and has it for " +
                                std::to_string(output_.size() / output_width_));
  }
  if (candidates() != 0 && candidates() - 1 > largest_index) {
    throw std::invalid_argument(name + " needs 64-bit indices for " + std::to_string(candidates() + 1) + " elements");
  }
  const bool is_in_place = rule_ == Rule::non_zeros && input_.data() == output_.data();
  if (!is_in_place && share_memory(input_, output_)) throw std::invalid_argument(name + "'s output overlaps its input");
}

std::size_t select_block(const Selection& selection, std::size_t begin, std::size_t end, std::byte* packed,
                         InstructionSet set) noexcept {
  return with_picker(selection, [&]<class Pick>(Pick picker) {
    auto* const results = reinterpret_cast<Pick::Output*>(packed);
    if constexpr (sizeof(typename Pick::Input) == 4 && sizeof(typename Pick::Output) == 4) {
      if (set >= InstructionSet::avx2) return pack_lanes(picker, begin, end, results);
    }
    return pack_plainly(picker, begin, end, results);
  });
}

void flag_selected(const Selection& selection, std::span<std::uint64_t> places, std::size_t begin,
                   std::size_t end) noexcept {
  with_picker(selection, [=](auto picker) {
    for (std::size_t i = begin; i < end; ++i) places[i] = picker.picks(i) ? 1 : 0;
  });
}

void scatter_selected(const Selection& selection, std::span<const std::uint64_t> places, std::size_t begin,
                      std::size_t end) noexcept {
  with_picker(selection, [=](auto picker) {
    for (std::size_t i = begin; i < end; ++i) {
      if (picker.picks(i)) picker.output[places[i] - 1] = picker.result(i);
    }
  });
}

}  // namespace weft::kernels
