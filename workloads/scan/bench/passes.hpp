#pragma once

// The textbook scans, as lists of passes that either device runs one after another.

#include <weft/kernels/detail/scan_pass.hpp>

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weft::workloads::scan {

enum class Method : std::uint8_t { tuned, naive, doubling, work_efficient };

/// The passes of a textbook method, in order; none for `tuned`. The first copies the input, one place to the right for
/// an exclusive scan, and the rest make an inclusive scan of that, so no size needs padding.
/// Only `naive` uses `spare`. The spans in use have one size and do not overlap.
template <class T>
std::vector<kernels::ScanPass<T>> plan_passes(Method method, kernels::ScanKind kind, std::span<const T> input,
                                              std::span<T> output, std::span<T> spare) {
  using kernels::ScanStep;
  std::vector<kernels::ScanPass<T>> passes;
  if (method == Method::tuned || input.empty()) return passes;
  const auto levels = static_cast<unsigned>(std::bit_width(input.size() - 1));
  // Naive passes go back and forth, and must end in the output.
  const auto target = [&](unsigned passes_left) {
    return method == Method::naive && passes_left % 2 == 1 ? spare : output;
  };
  const auto add = [&](ScanStep step, unsigned level, std::span<T> to) {
    const kernels::ScanPass<T> pass{step, level, passes.empty() ? input : passes.back().to, to};
    if (pass.items() != 0) passes.push_back(pass);
  };

  add(kind == kernels::ScanKind::inclusive ? ScanStep::copy : ScanStep::shift, 0, target(levels));
  if (method == Method::work_efficient) {
    for (unsigned level = 0; level < levels; ++level) add(ScanStep::up_sweep, level, output);
    for (unsigned level = levels; level-- > 0;) add(ScanStep::down_sweep, level, output);
  } else {
    const ScanStep step = method == Method::naive ? ScanStep::naive : ScanStep::merge;
    for (unsigned level = 0; level < levels; ++level) add(step, level, target(levels - 1 - level));
  }
  return passes;
}

/// The name of the pass's launch, such as "scan up-sweep 3".
template <class T>
std::string name_of(const kernels::ScanPass<T>& pass) {
  constexpr std::array<std::string_view, 6> steps{"copy", "shift", "step", "merge", "up-sweep", "down-sweep"};
  std::string name = "scan ";
  name += steps[static_cast<std::size_t>(pass.step)];
  const bool has_level = pass.step != kernels::ScanStep::copy && pass.step != kernels::ScanStep::shift;
  return has_level ? name + ' ' + std::to_string(pass.level) : name;
}

}  // namespace weft::workloads::scan
