#pragma once

#include "interface/registry.hpp"

namespace weft::workloads::overhead {

/// Throws InputError for more launches than the tests take: every one of a graph may be in memory at once.
void require_launch_count(const Case& wanted);

void add_to(Registry& registry);
void add_cuda_to(Registry& registry);

}  // namespace weft::workloads::overhead
