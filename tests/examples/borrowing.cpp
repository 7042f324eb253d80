// The guide's fragment that needs oneTBB.

#include "expect.hpp"

#include <weft/tbb.hpp>
#include <weft/weft.hpp>

#include <atomic>

int main() {
  tbb::task_arena arena;
  weft::TaskSystem tasks({.executor = weft::borrow(arena)});

  std::atomic<std::size_t> sum{0};
  tasks.wait(tasks.launch(100, [&](std::size_t i) { sum += i; }));
  expect(sum == 4950);
}
