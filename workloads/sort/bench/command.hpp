#pragma once

// `weft sort`.

#include "interface/registry.hpp"

#include <weft/kernels/sort.hpp>

#include <functional>
#include <string>

namespace weft::workloads::sorting {

/// Throws an InputError unless it is "tuned" or "split".
[[nodiscard]] bool names_split(const std::string& algorithm);

/// Sorts host arrays in place, by the split or the tuned algorithm, and returns when they are sorted.
using Sorter = std::function<void(const kernels::SortJob& job, bool is_split)>;

/// Reads, sorts and writes.
void sort_files(const Arguments& arguments, const Sorter& sorter);

[[nodiscard]] Command sort_command();

}  // namespace weft::workloads::sorting
