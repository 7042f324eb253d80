#include "search/grid_search.hpp"
#include "support/declared.hpp"

#include <weft/cuda.hpp>
#include <weft/workloads/search_cuda.hpp>

#include <utility>

namespace weft::workloads {

Launch grid_search(TaskSystem& tasks, cuda::Device& gpu, std::span<const GridAxis> axes,
                   std::span<const GridConstraint> constraints, PointSink sink, const LaunchOptions& options,
                   std::source_location where) {
  search::require_sink(sink);
  auto body = [&tasks, gpu, problem = search::problem_from(axes, constraints), sink = std::move(sink)](std::size_t) {
    cuda::Device own = gpu;
    search::pass_points({{tasks, &own}, search::make_cuda_searcher(own, search::Version::pruned)}, problem, sink);
  };
  return as_one(tasks, declared(options, "grid search", {}, {}), {}, {}, where,
                [&](const LaunchOptions& own) { return tasks.launch(1, std::move(body), own, where); });
}

}  // namespace weft::workloads
