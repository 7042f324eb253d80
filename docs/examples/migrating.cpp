// The usual patterns of oneTBB, Taskflow and OpenMP programs: loops, a reduction, a graph, recursion and a pipeline.

#include <weft/weft.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <iostream>
#include <numeric>
#include <vector>

namespace {

bool loop_and_reduce(weft::TaskSystem& tasks) {
  std::vector<std::size_t> values(10'000);
  tasks.run(values.size(), [&](std::size_t i) { values[i] = 2 * i; });

  std::vector<std::size_t> copy(values.size());
  tasks.run(weft::blocks(values.size()),
            [&](weft::Range r) { std::copy_n(&values[r.first], r.size(), &copy[r.first]); });

  const auto part = [&](weft::Range r) { return std::reduce(values.data() + r.first, values.data() + r.last); };
  const std::size_t sum = tasks.reduce(weft::blocks(values.size()), std::size_t{0}, part, std::plus());
  return copy == values && sum == values.size() * (values.size() - 1);
}

bool transpose(weft::TaskSystem& tasks) {
  constexpr std::size_t rows = 2;
  constexpr std::size_t columns = 3;
  const std::vector matrix{1, 2, 3, 4, 5, 6};
  std::vector<int> transposed(matrix.size());
  tasks.run(weft::tiles(rows, columns), [&](weft::Range ys, weft::Range xs) {
    for (const std::size_t y : ys) {
      for (const std::size_t x : xs) transposed[x * rows + y] = matrix[y * columns + x];
    }
  });
  return transposed == std::vector{1, 4, 2, 5, 3, 6};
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
  const auto [a, b] = tasks.join([&] { return fibonacci(tasks, n - 1); }, [&] { return fibonacci(tasks, n - 2); });
  return a + b;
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
  const bool is_right =
      loop_and_reduce(tasks) && transpose(tasks) && diamond(tasks) && fibonacci(tasks, 15) == 610 && pipeline(tasks);
  std::cout << (is_right ? "all right" : "wrong") << '\n';
  return is_right ? 0 : 1;
}
