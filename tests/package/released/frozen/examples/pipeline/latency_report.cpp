// Usage: latency_report LOG...
// Prints a line of figures for each log. pipeline.hpp has the graph.

#include "pipeline.hpp"

#include <algorithm>
#include <iostream>

int main(int argc, char** argv) try {
  if (weft::cuda::device_count() == 0) {
    std::cout << "no GPU\n";
    return 77;
  }
  const std::vector<std::filesystem::path> logs(argv + 1, argv + argc);
  std::size_t lines = 0;
  for (const auto& log : logs) lines = std::max(lines, latency::most_lines(log));

  weft::TaskSystem tasks;
  weft::cuda::Device gpu(tasks);
  // While one log is on the GPU, a thread has another to parse.
  std::vector<latency::Lane> lanes;
  while (lanes.size() < std::min(logs.size(), 2 * tasks.threads())) lanes.emplace_back(gpu, lines);

  const std::vector<latency::Summary> summaries = latency::Pipeline(tasks, gpu, logs).run(lanes);
  for (std::size_t i = 0; i < logs.size(); ++i) {
    const auto [count, distinct, total, median, p99] = summaries[i];
    std::cout << logs[i].filename().string() << ": " << count << " succeeded, " << distinct << " distinct, total "
              << total << ", median " << median << ", p99 " << p99 << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
