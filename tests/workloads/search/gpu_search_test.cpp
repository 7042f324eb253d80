#include "search/bench/instances.hpp"
#include "support/gpu.hpp"
#include "support/variants.hpp"
#include "workloads/search/search_checks.hpp"

#include <weft/workloads/search_cuda.hpp>

namespace weft::testing {
namespace {

using workloads::search::instance_points;
using workloads::search::make_cuda_searcher;

/// The GPU serves as two workers under `spawn` and `sleep`.
void check_version(Version version) {
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 3});
    cuda::Device gpu(tasks);
    const auto index = static_cast<std::uint64_t>(variant);
    Workers workers;
    while (workers.size() <= index % 2) {
      workers.push_back({{tasks, &gpu}, make_cuda_searcher(gpu, version, {.slots = 2, .hits = 900})});
    }
    check_random_problems(workers, 6 * index, 6);
    check_full_buffers(workers);
    // The product is 1 − 2^-60, so this matches only if it is rounded before the addition.
    expect_plain_hits(workers, problem_of({{-1, 1, 1}, {1 + 0x1p-30, 1, 1}}, {{{1, 1 - 0x1p-30}, 0, 0}}), "no FMA");
  }
}

TEST(GpuSearch, PrunedGivesThePlainLoopsHits) {
  SKIP_WITHOUT_GPU();
  check_version(Version::pruned);
}

TEST(GpuSearch, StreamsGivesThePlainLoopsHits) {
  SKIP_WITHOUT_GPU();
  check_version(Version::streams);
}

TEST(GpuSearch, BatchedGivesThePlainLoopsHits) {
  SKIP_WITHOUT_GPU();
  check_version(Version::batched);
}

TEST(GpuSearch, ManagedGivesThePlainLoopsHits) {
  SKIP_WITHOUT_GPU();
  check_version(Version::managed);
}

TEST(GpuSearch, PrunesManyAwkwardProblemsAndKeepsTenMillionHits) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks({.threads = 3});
  cuda::Device gpu(tasks);
  const Workers workers{{{tasks, &gpu}, make_cuda_searcher(gpu, Version::pruned)}};
  check_random_problems(workers, 1000, 100);
  check_ten_million_hits(workers);
}

TEST(GpuSearch, RunsInAUsersGraph) {
  SKIP_WITHOUT_GPU();
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 1});
    check_public_function(tasks, [&](const auto&... arguments) {
      cuda::Device gpu(tasks);
      return workloads::grid_search(tasks, gpu, arguments...);
    });
  }
}

TEST(GpuSearch, RowsAndThrustPassTheirChecks) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks;
  cuda::Device gpu(tasks);
  Context context{tasks, &gpu};
  workloads::Registry registry = workloads::built_in_workloads();
  check_row(context, registry.test("search").cuda, "pruned", instance_points, false);
  // Testing every point is what vouches for this instance's digest.
  for (const char* const algorithm : {"pruned", "streams"}) {
    check_row(context, registry.test("search_dense").cuda, algorithm, instance_points, false);
  }
  for (const std::uint64_t size : {0, 1, 3'000'001}) {
    check_row(context, registry.test("search_exhaustive").cuda, "streams", size, true);
  }
  check_row(context, registry.test("search_exhaustive").cuda, "batched", 100'000'001, false);
}

}  // namespace
}  // namespace weft::testing
