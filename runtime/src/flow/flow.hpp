#pragma once

#include "execution/building.hpp"

namespace weft::detail {

/// TaskSystem::flow.
[[nodiscard]] Launch add_flow(Lane& lane, const LaunchOptions& options, std::source_location where,
                              const std::function<void(const Launch&)>& build);

}  // namespace weft::detail
