#pragma once

#include "execution/scheduler.hpp"

#include <memory>

namespace weft::detail {

[[nodiscard]] std::unique_ptr<Scheduler> make_serial_scheduler();
[[nodiscard]] std::unique_ptr<Scheduler> make_spawn_scheduler(Core& core);
[[nodiscard]] std::unique_ptr<Scheduler> make_pool_scheduler(Core& core, bool sleeps);
[[nodiscard]] std::unique_ptr<Scheduler> make_borrowing_scheduler(Core& core);

}  // namespace weft::detail
