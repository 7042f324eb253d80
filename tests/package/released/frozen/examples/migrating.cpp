// The usual patterns of oneTBB, Taskflow and OpenMP programs: a loop, a reduction, a graph, recursion and a pipeline.

#include <weft/weft.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <iostream>
#include <numeric>
#include <span>
#include <vector>

namespace {

bool loop_and_reduce(weft::TaskSystem& tasks) {
  std::vector<std::size_t> values(10'000);
  tasks.run(values.size(), [&](std::size_t i) { values[i] = 2 * i; });

  constexpr std::size_t block = 4096;
  weft::PerThread<std::size_t> sums;
  tasks.run((values.size() + block - 1) / block, [&](std::size_t b) {
    const auto part = std::span(values).subspan(b * block, std::min(block, values.size() - b * block));
    sums.local() += std::reduce(part.begin(), part.end());
  });
  const std::size_t sum = sums.combine(std::size_t{0}, std::plus());
  return sum == values.size() * (values.size() - 1);
}

bool diamond(weft::TaskSystem& tasks) {
  int x = 0;
  int square = 0;
  int cube = 0;
  int total = 0;
  const weft::Launch load = tasks.launch(1, [&](std::size_t) { x = 3; }, {.name = "load"});
  const weft::Launch left = tasks.launch(1, [&](std::size_t) { square = x * x; }, {.after = {load}});
  const weft::Launch right = tasks.launch(1, [&](std::size_t) { cube = x * x * x; }, {.after = {load}});
  tasks.wait(tasks.launch(1, [&](std::size_t) { total = square + cube; }, {.after = {left, right}}));
  return total == 36;
}

long fibonacci(weft::TaskSystem& tasks, std::size_t n) {
  if (n < 2) return static_cast<long>(n);
  std::array<long, 2> parts{};
  tasks.run(2, [&](std::size_t i) { parts[i] = fibonacci(tasks, n - 1 - i); });
  return parts[0] + parts[1];
}

bool pipeline(weft::TaskSystem& tasks) {
  std::vector<int> output;
  std::array<int, 4> slots{};
  std::array<weft::Launch, 4> slot_free;
  weft::Launch written;
  for (int item = 0; item < 100; ++item) {
    int& slot = slots[item % 4];
    tasks.wait(slot_free[item % 4]);
    const weft::Launch made = tasks.launch(1, [&slot, item](std::size_t) { slot = item * item; });
    written = tasks.launch(1, [&slot, &output](std::size_t) { output.push_back(slot); }, {.after = {made, written}});
    slot_free[item % 4] = written;
  }
  tasks.wait(written);

  std::vector<int> expected(100);
  for (int item = 0; item < 100; ++item) expected[item] = item * item;
  return output == expected;
}

}  // namespace

int main() {
  weft::TaskSystem tasks;
  const bool is_right = loop_and_reduce(tasks) && diamond(tasks) && fibonacci(tasks, 15) == 610 && pipeline(tasks);
  std::cout << (is_right ? "all right" : "wrong") << '\n';
  return is_right ? 0 : 1;
}
