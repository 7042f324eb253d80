#include <weft/kernels/instruction_set.hpp>

#include <array>

namespace weft::kernels {

InstructionSet best_instruction_set() noexcept {
#if defined(__aarch64__)
  return InstructionSet::neon;
#else
  static const InstructionSet best = [] {
    if (!__builtin_cpu_supports("sse4.2")) return InstructionSet::sse2;
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi") ||
        !__builtin_cpu_supports("bmi2")) {
      return InstructionSet::sse4;
    }
    const bool has_avx512 = __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                            __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq");
    return has_avx512 ? InstructionSet::avx512 : InstructionSet::avx2;
  }();
  return best;
#endif
}

std::string_view to_string(InstructionSet set) noexcept {
  constexpr std::array<std::string_view, 5> names{"SSE2", "SSE4", "AVX2", "AVX-512", "NEON"};
  return names[static_cast<std::size_t>(set)];
}

}  // namespace weft::kernels
