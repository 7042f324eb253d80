// Records one frame's launches and replays them for each frame. Threads add into sums of their own.
//
//   fill --> add --> collect

#include <weft/weft.hpp>

#include <cstdint>
#include <functional>
#include <iostream>
#include <vector>

int main() {
  constexpr std::uint64_t count = 10'000;
  constexpr std::uint64_t frames = 50;
  std::vector<std::uint64_t> values(count);
  std::vector<std::uint64_t> totals;
  weft::PerThread<std::uint64_t> sums;
  std::uint64_t frame = 0;  // Captured by reference, so each replay sees its current value.

  const auto fill = [&](std::size_t i) { values[i] = frame * i; };
  const auto add = [&](std::size_t i) { sums.local() += values[i]; };
  const auto collect = [&](std::size_t) {
    totals.push_back(sums.combine(std::uint64_t{0}, std::plus()));
    sums.for_each([](std::uint64_t& sum) { sum = 0; });
    ++frame;
  };

  weft::TaskSystem tasks;
  const weft::Graph graph = tasks.record([&] {
    const weft::Launch filled = tasks.launch(count, fill, {.name = "fill"});
    const weft::Launch added = tasks.launch(count, add, {.name = "add", .after = {filled}});
    tasks.launch(1, collect, {.name = "collect", .after = {added}});
  });

  // Replays of one graph run in order, so they need no edges between them.
  for (std::uint64_t i = 0; i < frames; ++i) tasks.replay(graph, {.name = "frame"});
  tasks.sync();

  std::vector<std::uint64_t> expected(frames);
  for (std::uint64_t i = 0; i < frames; ++i) expected[i] = i * count * (count - 1) / 2;
  std::cout << totals.size() << " frames, " << (totals == expected ? "all right" : "some wrong") << '\n';
  return totals == expected ? 0 : 1;
}
