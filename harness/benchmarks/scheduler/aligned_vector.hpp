#pragma once

#include <oneapi/tbb/cache_aligned_allocator.h>

#include <vector>

namespace weft::workloads::scheduler {

/// Starts on a cache line, so that tasks with equal shares of it do not write to each other's lines.
template <class T>
using AlignedVector = std::vector<T, tbb::cache_aligned_allocator<T>>;

}  // namespace weft::workloads::scheduler
