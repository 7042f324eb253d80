#include <weft/kernels/compact.hpp>

#include "compaction/picker.hpp"

#define WEFT_NO_AVX512
#include "vector_dispatch.hpp"

#include <weft/kernels/detail/overlap.hpp>
#include <weft/kernels/detail/textbook.hpp>

#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <array>
#include <bit>
#include <stdexcept>
#include <string>

HWY_BEFORE_NAMESPACE();
namespace weft::kernels::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::CappedTag<std::uint32_t, 8>;
constexpr std::size_t lanes = hn::MaxLanes(Words());

/// For each set of lanes, their numbers in order.
constexpr auto packing_orders = [] {
  std::array<std::array<std::uint8_t, lanes>, 1U << lanes> orders{};
  for (std::size_t set = 0; set < orders.size(); ++set) {
    for (std::uint8_t lane = 0, count = 0; lane < lanes; ++lane) {
      if ((set >> lane & 1) != 0) orders[set][count++] = lane;
    }
  }
  return orders;
}();

/// Packs whole vectors of input and output of 32 bits, and moves `begin` past them.
template <class Pick>
std::size_t pack_vectors(Pick picker, std::size_t& begin, std::size_t end, typename Pick::Output* packed) {
  using T = Pick::Input;
  const Words words;
  const hn::Rebind<T, Words> d;
  const hn::Rebind<std::uint8_t, Words> bytes;
  const hn::Rebind<typename Pick::Output, Words> outputs;
  // The processor's own prefetcher stops at the end of a page.
  constexpr std::size_t page = 4096 / sizeof(T);
  std::size_t count = 0;
  std::size_t i = begin;
  for (; i + lanes <= end; i += lanes) {
    if (i + page < end) __builtin_prefetch(picker.input + i + page, 0, 2);
    const auto values = hn::LoadU(d, picker.input + i);
    std::array<std::uint8_t, 8> equal{};  // A bit for each lane.
    hn::StoreMaskBits(d, values == (Pick::picks_repeats ? hn::LoadU(d, picker.input + i + 1) : hn::Zero(d)),
                      equal.data());
    const unsigned picked = Pick::picks_repeats ? equal[0] : equal[0] ^ ((1U << lanes) - 1);
    const auto order = hn::PromoteTo(words, hn::LoadU(bytes, packing_orders[picked].data()));
    const auto results = Pick::picks_repeats
                             ? order + hn::Set(words, static_cast<std::uint32_t>(i))
                             : hn::TableLookupLanes(hn::BitCast(words, values), hn::IndicesFromVec(words, order));
    hn::StoreU(hn::BitCast(outputs, results), outputs, packed + count);
    count += std::popcount(picked);
  }
  begin = i;
  return count;
}

}  // namespace
}  // namespace weft::kernels::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace weft::kernels {
namespace {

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
    std::size_t next = begin;
    std::size_t count = 0;
    if constexpr (sizeof(typename Pick::Input) == 4 && sizeof(typename Pick::Output) == 4) {
      if (set != InstructionSet::sse2) count = WEFT_VERSION_FOR(set, pack_vectors<Pick>)(picker, next, end, results);
    }
    return count + pack_plainly(picker, next, end, results + count);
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
#endif
