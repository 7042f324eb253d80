#include <weft/weft.hpp>

#include <array>
#include <cstdio>
#include <numeric>

int main() {
  std::array<std::size_t, 64> values{};
  std::size_t sum = 0;
  const auto add_up = [&](std::size_t) { sum = std::accumulate(values.begin(), values.end(), std::size_t{0}); };

  weft::TaskSystem tasks;
  const weft::Launch fill = tasks.launch(values.size(), [&](std::size_t i) { values[i] = i; }, {.name = "fill"});
  tasks.wait(tasks.launch(1, add_up, {.name = "add up", .after = {fill}}));
  std::printf("sum %zu\n", sum);
}
