// Usage: weft_borrow_measure
// Times loops in one oneTBB arena: by weft on borrowed threads, by oneTBB, and by both in turn.

#include <weft/task_system.hpp>
#include <weft/tbb.hpp>

#include <oneapi/tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <vector>

namespace {

constexpr std::size_t rounds = 15;
constexpr std::chrono::milliseconds round_length{8};

/// Calls the two in turn, and returns the mean time of a call.
double microseconds_each(const auto& first, const auto& second) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  double calls = 0;
  while (Clock::now() - start < round_length) {
    first();
    second();
    calls += 2;
  }
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count() / calls;
}

void compare(weft::TaskSystem& tasks, tbb::task_arena& arena, const char* name, std::size_t count, const auto& body) {
  const auto on_weft = [&] { tasks.run(count, body); };
  const auto on_tbb = [&] {
    arena.execute([&] {
      tbb::parallel_for(tbb::blocked_range<std::size_t>(0, count), [&](const tbb::blocked_range<std::size_t>& range) {
        for (std::size_t i = range.begin(); i != range.end(); ++i) body(i);
      });
    });
  };
  std::array<std::array<double, rounds>, 3> times{};
  for (std::size_t round = 0; round < rounds; ++round) {
    times[0][round] = microseconds_each(on_weft, on_weft);
    times[1][round] = microseconds_each(on_tbb, on_tbb);
    times[2][round] = microseconds_each(on_weft, on_tbb);
  }
  for (auto& side : times) std::ranges::sort(side);
  std::printf("%s of %zu: weft %.1f, oneTBB %.1f, in turn %.1f us a loop\n", name, count, times[0][rounds / 2],
              times[1][rounds / 2], times[2][rounds / 2]);
}

}  // namespace

int main() try {
  tbb::task_arena arena;
  weft::TaskSystem tasks({.executor = weft::borrow(arena)});
  for (const std::size_t count : {250'000, 1'000'000, 10'000'000}) {
    const std::vector<unsigned> x(count, 1);
    std::vector<unsigned> y(count);
    compare(tasks, arena, "map", count, [&](std::size_t i) { y[i] += 3 * x[i]; });
  }
  for (const std::size_t count : {25'000, 100'000, 1'000'000}) {
    std::vector<double> y(count, 1);
    compare(tasks, arena, "cosines", count, [&](std::size_t i) { y[i] = std::cos(y[i]); });
  }
  for (const std::size_t side : {768, 3072}) {
    const std::vector<float> from(side * side, 1);
    std::vector<float> to(from.size());
    compare(tasks, arena, "stencil rows", side - 2, [&](std::size_t row) {
      const std::size_t first = (row + 1) * side + 1;
      for (std::size_t i = first; i < first + side - 2; ++i) {
        to[i] = (from[i - 1] + from[i + 1] + from[i - side] + from[i + side]) / 4;
      }
    });
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "weft_borrow_measure: %s\n", error.what());
  return 2;
}
