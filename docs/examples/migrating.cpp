// The usual patterns of oneTBB, Taskflow and OpenMP programs: loops, a reduction, a graph, recursion and a pipeline.

#include <weft/weft.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <iostream>
#include <numeric>
#include <stdexcept>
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
  const auto x = tasks.async([] { return 3; }, {.name = "load"});
  const auto square = tasks.async([x] { return x.value() * x.value(); }, {.after = {x}});
  const auto twice = tasks.async([x] { return 2 * x.value(); }, {.after = {x}});
  const auto total = tasks.async([=] { return square.value() + twice.value(); }, {.after = {square, twice}});
  return tasks.get(total) == 15;
}

long fibonacci(weft::TaskSystem& tasks, std::size_t n) {
  if (n < 2) return static_cast<long>(n);
  const auto [a, b] = tasks.join([&] { return fibonacci(tasks, n - 1); }, [&] { return fibonacci(tasks, n - 2); });
  return a + b;
}

bool pipeline(weft::TaskSystem& tasks) {
  const auto decode = [](int item) { return item != 5 ? item * item : throw std::runtime_error("corrupt"); };
  std::vector<int> output;
  std::array<weft::Launch, 4> in_flight;
  weft::Launch written;
  for (int item = 0; item < 40; ++item) {
    tasks.wait(in_flight[item % 4]);
    const weft::Future<int> decoded = tasks.async([=] { return decode(item); });
    const auto write = [&output, decoded](std::size_t) { output.push_back(decoded.error() ? -1 : decoded.value()); };
    in_flight[item % 4] = written = tasks.launch(1, write, {.after = {tasks.ended(decoded), written}});
  }
  tasks.wait(written);

  std::vector<int> expected(40);
  for (int item = 0; item < 40; ++item) expected[item] = item != 5 ? item * item : -1;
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
