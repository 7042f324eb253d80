#pragma once

// Which of Highway's targets weft compiles, and how an InstructionSet picks one. Only Highway's headers are used.
//
// A file of vector kernels is one of CMake's VECTOR_SOURCES. It includes this and then <hwy/foreach_target.h>, which
// compiles the file once for each target, in a namespace of that target's own. What is under `#if HWY_ONCE` is compiled
// once. A lambda that handles vectors is marked HWY_ATTR.

#include <weft/kernels/instruction_set.hpp>

#if defined(__x86_64__)
// A file whose loops are made for 32 bytes at most defines WEFT_NO_AVX512. Lower bits stand for later targets.
#ifdef WEFT_NO_AVX512
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | (HWY_AVX2 - 1))
#else
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | (HWY_AVX3 - 1))
#endif
// No kernel uses these, and best_instruction_set() does not ask for them.
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLE_F16C
#else
// The kernels keep vectors in arrays, so their width must be known when they are compiled.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#define HWY_COMPILE_ONLY_STATIC
#endif
// Where a target is emulated it has 16 bytes, not one lane. What GCC before 12.3 gets wrong there is not used here.
#define HWY_BROKEN_EMU128 0
// Highway's assertions would need its library.
#define HWY_IS_DEBUG_BUILD 0

#include <type_traits>

namespace weft::kernels {

/// The widest version that `set` allows. Those that were not compiled are null.
template <class Function>
Function* widest_version(InstructionSet set, Function* baseline, std::type_identity_t<Function*> sse4,
                         std::type_identity_t<Function*> avx2, std::type_identity_t<Function*> avx512) noexcept {
  if (set == InstructionSet::neon) return baseline;
  if (set >= InstructionSet::avx512 && avx512 != nullptr) return avx512;
  if (set >= InstructionSet::avx2 && avx2 != nullptr) return avx2;
  return set >= InstructionSet::sse4 && sse4 != nullptr ? sse4 : baseline;
}

}  // namespace weft::kernels

/// A pointer to the version of `function` for `set`.
#define WEFT_VERSION_FOR(set, function)                                                                     \
  widest_version(set, &HWY_STATIC_DISPATCH(function), HWY_CHOOSE_SSE4(function), HWY_CHOOSE_AVX2(function), \
                 HWY_CHOOSE_AVX3(function))
