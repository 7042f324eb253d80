#pragma once

#include "interface/registry.hpp"

#include <string>
#include <vector>

namespace weft::harness {

/// Loads the file of each `--plugin FILE`, takes those words out of `args`, and appends the plug-ins' tests to
/// `registry`. This comes before parsing, since tests bring options. Returns the new tests' names.
///
/// Throws an InputError that names a file which cannot be used. A plug-in is never unloaded.
[[nodiscard]] std::vector<std::string> load_plugins(std::vector<std::string>& args, workloads::Registry& registry);

}  // namespace weft::harness
