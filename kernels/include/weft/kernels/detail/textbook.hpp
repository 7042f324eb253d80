#pragma once

// The CPU kernels that only `--algorithm` selects. Each has the contract of the tuned one that it stands beside.

#include <weft/kernels/compact.hpp>
#include <weft/kernels/render.hpp>
#include <weft/kernels/sort.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace weft::kernels {

/// saxpy, an element at a time.
void saxpy_scalar(float a, std::span<const float> x, std::span<const float> y, std::span<float> result) noexcept;

// A selection has three steps: flag, an inclusive scan of the flags, and scatter. `places` has an element for each
// candidate, and the output lies apart from the input.

/// Sets the places from `begin` up to `end` to 1 where the candidate is picked, else to 0.
void flag_selected(const Selection& selection, std::span<std::uint64_t> places, std::size_t begin,
                   std::size_t end) noexcept;

/// Writes the picked candidates from `begin` up to `end` to the output, given the scanned flags.
void scatter_selected(const Selection& selection, std::span<const std::uint64_t> places, std::size_t begin,
                      std::size_t end) noexcept;

/// The textbook sort of fewer than 2^32 keys: for each bit it flags the keys that have it, scans the flags and
/// scatters. It trusts `key_bits`. Throws `std::invalid_argument` for a malformed job.
[[nodiscard]] SortPlan plan_split_sort(const SortJob& job, std::size_t threads);

namespace render {

/// Overwrites `band`, which holds just the image's `rows`. Every pixel visits every circle.
void draw_per_pixel(std::span<const Circle> circles, Extent extent, Range rows, std::span<float> band);

}  // namespace render

}  // namespace weft::kernels
