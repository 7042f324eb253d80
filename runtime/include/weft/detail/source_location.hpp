#pragma once

// <source_location>, in a form that every supported compiler takes. Public headers get it from here first.
//
// The front end of nvcc 12.0 and 12.1 cannot evaluate std::source_location::current(), and must if it is consteval. As
// a constexpr function it is left to the host compiler, which gives the same answer.

#if defined(__NVCC__) && __CUDACC_VER_MAJOR__ == 12 && __CUDACC_VER_MINOR__ < 2
#ifdef _GLIBCXX_SRCLOC
#error "with nvcc 12.0 and 12.1, include weft's headers before <source_location>"
#endif
#include <version>  // What <source_location> includes must not see the macro.
#define consteval constexpr
#include <source_location>
#undef consteval
#else
#include <source_location>
#endif
