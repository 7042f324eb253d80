#include <weft/tbb.hpp>

#include <oneapi/tbb/global_control.h>

namespace weft::testing {

std::function<void(std::function<void()>)> host_executor() {
  constexpr int threads = 9;
  static const tbb::global_control limit(tbb::global_control::max_allowed_parallelism, threads);
  static auto* const arena = new tbb::task_arena(threads);
  return borrow(*arena);
}

}  // namespace weft::testing
