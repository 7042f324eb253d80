#pragma once

#include "interface/registry.hpp"

namespace weft::workloads::patterns {

void add_to(Registry& registry);

}  // namespace weft::workloads::patterns
