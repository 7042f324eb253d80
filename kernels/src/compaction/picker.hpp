#pragma once

// A Selection with its types restored, for both the CPU and CUDA. Integers compare alike with or without a sign.

#include <weft/kernels/compact.hpp>

#include <cstddef>
#include <cstdint>

namespace weft::kernels {

template <class T, class Out, bool PicksRepeats>
struct Picker {
  using Input = T;
  using Output = Out;
  static constexpr bool picks_repeats = PicksRepeats;

  explicit Picker(const Selection& selection)
      : input(reinterpret_cast<const T*>(selection.input().data())),
        output(reinterpret_cast<Out*>(selection.output().data())),
        candidates(selection.candidates()) {}

  [[nodiscard]] constexpr bool picks(std::size_t index) const {
    return PicksRepeats ? input[index] == input[index + 1] : input[index] != T{};
  }

  [[nodiscard]] constexpr Out result(std::size_t index) const {
    return PicksRepeats ? static_cast<Out>(index) : static_cast<Out>(input[index]);
  }

  const T* input;
  Out* output;
  std::size_t candidates;
};

template <class T, class Use>
auto with_picker_of(const Selection& selection, Use use) {
  if (selection.rule() == Selection::Rule::non_zeros) return use(Picker<T, T, false>(selection));
  if (selection.output_width() == 4) return use(Picker<T, std::uint32_t, true>(selection));
  return use(Picker<T, std::uint64_t, true>(selection));
}

/// Returns `use(picker)`.
template <class Use>
auto with_picker(const Selection& selection, Use use) {
  if (selection.input_width() == 4) {
    return selection.has_floats() ? with_picker_of<float>(selection, use)
                                  : with_picker_of<std::uint32_t>(selection, use);
  }
  return selection.has_floats() ? with_picker_of<double>(selection, use)
                                : with_picker_of<std::uint64_t>(selection, use);
}

}  // namespace weft::kernels
