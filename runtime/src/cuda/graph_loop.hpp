#pragma once

#include "execution/service.hpp"

namespace weft::detail {

/// DeviceApi::make_loop. CMake compiles graph_loop.cu, or graph_loop_absent.cpp where there are no conditional nodes.
[[nodiscard]] std::shared_ptr<const DeviceGraph> make_cuda_loop(int ordinal, const DeviceLoop& loop);

}  // namespace weft::detail
