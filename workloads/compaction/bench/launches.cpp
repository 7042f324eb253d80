#include "compaction/bench/launches.hpp"

#include <weft/kernels/detail/textbook.hpp>
#include <weft/workloads/scan.hpp>

#include <algorithm>

namespace weft::workloads::compaction {

Launch launch_steps(TaskSystem& tasks, const kernels::Selection& selection, std::span<std::uint64_t> places,
                    std::size_t& count) {
  constexpr std::size_t step_task_size = 16384;
  const std::size_t parts = places.size() / step_task_size + 1;
  const auto start = [places](std::size_t part) { return std::min(places.size(), part * step_task_size); };
  const auto flag = [=](std::size_t part) { kernels::flag_selected(selection, places, start(part), start(part + 1)); };
  const auto scatter = [=, &count](std::size_t part) {
    kernels::scatter_selected(selection, places, start(part), start(part + 1));
    if (part == 0) count = places.empty() ? 0 : places.back();
  };

  const std::string name = name_of(selection);
  const Launch flagged =
      tasks.launch(parts, flag, {.name = name + " flag", .reads = {selection.input()}, .writes = {places}});
  const Launch scanned = inclusive_scan(tasks, places, places, {.name = name + " scan", .after = {flagged}});
  return tasks.launch(parts, scatter,
                      {.name = name + " scatter",
                       .after = {scanned},
                       .reads = {selection.input(), places},
                       .writes = {selection.output(), std::span(&count, 1)}});
}

}  // namespace weft::workloads::compaction
