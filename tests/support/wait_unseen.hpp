#pragma once

#include <weft/task_system.hpp>

#include <future>

namespace weft::testing {

/// Returns once `launch` has ended, by a way that the dependency check does not see.
inline void wait_unseen(TaskSystem& tasks, const Launch& launch) {
  std::promise<void> ended;
  const std::future<void> future = ended.get_future();
  tasks.launch(1, [ended = std::move(ended)](std::size_t) mutable { ended.set_value(); }, {.after = {launch}});
  future.wait();
}

}  // namespace weft::testing
