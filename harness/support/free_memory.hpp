#pragma once

// Linux grants an allocation that it cannot back, and kills the process that uses it. So ask before a large one.

#include <cstddef>
#include <string>

namespace weft::workloads {

/// The bytes that this process can still take: the least of what the machine has available and what its control groups
/// leave it. Cached files count as free. `root` is where to find /proc and /sys.
[[nodiscard]] std::size_t free_memory(const std::string& root = "");

/// Throws `Unavailable` unless `count` items of `item_bytes` each fit in free memory.
void require_memory(std::size_t count, std::size_t item_bytes);

}  // namespace weft::workloads
