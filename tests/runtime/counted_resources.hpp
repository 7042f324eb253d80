#pragma once

// A program that links counted_resources.cpp has its operator new and pthread_create replaced, to count and to refuse.

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace weft::testing {

inline std::atomic<std::size_t> allocations{0};
inline std::atomic<std::ptrdiff_t> bytes_held{0};
inline std::atomic<std::ptrdiff_t> threads_allowed{PTRDIFF_MAX};

/// The allocation after these is refused, on whichever thread.
inline std::atomic<std::ptrdiff_t> allocations_allowed{PTRDIFF_MAX};
inline std::atomic<bool> refuses_all_after{false};
/// This thread is in the test's own code.
inline thread_local bool is_spared = false;

}  // namespace weft::testing
