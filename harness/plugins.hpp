#pragma once

#include "interface/registry.hpp"

#include <string>
#include <vector>

namespace weft::harness {

/// Takes each `--plugin FILE` out of `args`, and returns the files. This comes before parsing, since tests bring
/// options.
[[nodiscard]] std::vector<std::string> take_plugin_paths(std::vector<std::string>& args);

/// Appends the plug-ins' tests to `registry`, and returns their names. Throws an InputError that names a file which
/// cannot be used. A plug-in is never unloaded.
[[nodiscard]] std::vector<std::string> load_plugins(const std::vector<std::string>& paths,
                                                    workloads::Registry& registry);

}  // namespace weft::harness
