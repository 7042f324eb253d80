#include "search/built_in_instance.hpp"
#include "support/gpu.hpp"
#include "support/variants.hpp"
#include "workloads/search/search_checks.hpp"

namespace weft::testing {
namespace {

using workloads::search::make_cuda_searcher;

template <class Check>
void under_each_variant(const Check& check) {
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 3});
    cuda::Device gpu(tasks);
    Context context{tasks, &gpu};
    check(context);
  }
}

TEST(GpuSearch, AgreesWithThePlainLoopOnRandomProblems) {
  SKIP_WITHOUT_GPU();
  under_each_variant([](Context& context) {
    const auto searcher = make_cuda_searcher(*context.gpu, {.slots = 3, .hits = 2048});
    check_random_problems(context, *searcher, 15 * static_cast<std::uint64_t>(context.tasks.variant()), 15);
    // The product is 1 − 2^-60, so this matches only if it is rounded before the addition.
    expect_plain_hits(context, *searcher, problem_of({{-1, 1, 1}, {1 + 0x1p-30, 1, 1}}, {{{1, 1 - 0x1p-30}, 0, 0}}),
                      "no FMA");
  });
}

TEST(GpuSearch, AFullBufferLosesNoPoint) {
  SKIP_WITHOUT_GPU();
  under_each_variant([](Context& context) {
    check_full_buffers(context, *make_cuda_searcher(*context.gpu, {.slots = 2, .hits = 500}));
  });
}

TEST(GpuSearch, RowsAndThrustPassTheirChecks) {
  SKIP_WITHOUT_GPU();
  TaskSystem tasks;
  cuda::Device gpu(tasks);
  Context context{tasks, &gpu};
  workloads::Registry registry = workloads::built_in_workloads();
  check_row(context, registry.test("search").cuda, workloads::search::built_in_points, false);
  for (const std::uint64_t size : {0, 1, 3'000'001}) {
    check_row(context, registry.test("search_exhaustive").cuda, size, true);
  }
}

}  // namespace
}  // namespace weft::testing
