// Records one frame's launches and replays them for each frame.
//
//   fill --> sum

#include <weft/weft.hpp>

#include <cstdint>
#include <functional>
#include <iostream>
#include <numeric>
#include <vector>

int main() {
  constexpr std::uint64_t count = 10'000;
  constexpr std::uint64_t frames = 50;
  std::vector<std::uint64_t> values(count);
  std::vector<std::uint64_t> totals;
  std::uint64_t frame = 0;  // Captured by reference, so each replay sees its current value.

  weft::TaskSystem tasks;
  const auto fill = [&](std::size_t i) { values[i] = frame * i; };
  const auto sum = [&](std::size_t) {
    const auto part = [&](weft::Range r) { return std::reduce(values.data() + r.first, values.data() + r.last); };
    totals.push_back(tasks.reduce(weft::blocks(count), std::uint64_t{0}, part, std::plus()));
    ++frame;
  };

  const weft::Graph graph = tasks.record([&] {
    const weft::Launch filled = tasks.launch(count, fill, {.name = "fill"});
    tasks.launch(1, sum, {.name = "sum", .after = {filled}});
  });

  // Replays of one graph run in order, so they need no edges between them.
  for (std::uint64_t i = 0; i < frames; ++i) tasks.replay(graph, {.name = "frame"});
  tasks.sync();

  std::vector<std::uint64_t> expected(frames);
  for (std::uint64_t i = 0; i < frames; ++i) expected[i] = i * count * (count - 1) / 2;
  std::cout << totals.size() << " frames, " << (totals == expected ? "all right" : "some wrong") << '\n';
  return totals == expected ? 0 : 1;
}
