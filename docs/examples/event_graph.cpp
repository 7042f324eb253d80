// A graph that is built before its input exists: an event stands for data that another thread will bring.
//
//   arrived --> square --> sum

#include <weft/weft.hpp>

#include <cstdint>
#include <functional>
#include <iostream>
#include <numeric>
#include <thread>
#include <vector>

int main() {
  constexpr std::uint64_t count = 100'000;
  // Declared before the TaskSystem, so that they outlive its launches even if something throws.
  std::vector<std::uint64_t> values(count);
  std::uint64_t total = 0;

  weft::TaskSystem tasks;
  const weft::Event arrived = tasks.event({.name = "arrived"});
  const weft::Launch square =
      tasks.launch(count, [&](std::size_t i) { values[i] *= values[i]; }, {.name = "square", .after = {arrived}});
  const auto add_up = [&](std::size_t) {
    const auto part = [&](weft::Range r) { return std::reduce(values.data() + r.first, values.data() + r.last); };
    total = tasks.reduce(weft::blocks(count), std::uint64_t{0}, part, std::plus());
  };
  const weft::Launch sum = tasks.launch(1, add_up, {.name = "sum", .after = {square}});

  const std::jthread reader([&] {
    std::iota(values.begin(), values.end(), 1);
    arrived.set();
  });

  tasks.wait(sum);
  std::cout << "the first " << count << " squares add up to " << total << '\n';
  return total == count * (count + 1) * (2 * count + 1) / 6 ? 0 : 1;
}
