#pragma once

#include "render/tile_jobs.hpp"

#include <weft/task_system.hpp>

#include <cstdint>
#include <memory>

namespace weft::workloads::render {

/// Bins the circles, then draws the tiles in `tile_jobs` launches. Each launch keeps `owner`.
Launch draw_tiled(TaskSystem& tasks, const TiledFrame<std::uint64_t>& frame, const std::shared_ptr<const void>& owner,
                  int tile_jobs, const LaunchOptions& options,
                  std::source_location where = std::source_location::current());

}  // namespace weft::workloads::render
