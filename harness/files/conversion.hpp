#pragma once

#include "files/array.hpp"

namespace weft::workloads {

/// The array in the type that `request` asks for. Throws an InputError that names the index of a value that the type
/// or the request does not allow. In that index, the first dimension counts from `first`.
[[nodiscard]] Array converted(Array array, const ArrayRequest& request, std::size_t first = 0);

}  // namespace weft::workloads
