#pragma once

#include "files/array.hpp"

namespace weft::workloads {

/// The array in the type that `request` asks for. Throws an InputError that names the index of a value that the type
/// or the request does not allow.
[[nodiscard]] Array converted(Array array, const ArrayRequest& request);

}  // namespace weft::workloads
