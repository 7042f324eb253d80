#pragma once

#include "console.hpp"
#include "interface/registry.hpp"

#include <string>
#include <vector>

namespace weft::harness {

/// The `weft` program on the workloads of `registry`. `args` leaves out the program's name. Returns the exit status.
[[nodiscard]] int run_program(const workloads::Registry& registry, const std::vector<std::string>& args,
                              const Console& console);

}  // namespace weft::harness
