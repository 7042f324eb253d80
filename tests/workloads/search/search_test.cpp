#include "interface/errors.hpp"
#include "search/bench/instances.hpp"
#include "search/grid_search.hpp"
#include "support/variants.hpp"
#include "workloads/search/search_checks.hpp"

#include <weft/errors.hpp>

namespace weft::testing {
namespace {

using workloads::GridAxis;
using workloads::GridConstraint;
using workloads::search::make_cpu_searcher;

TEST(Search, BatchesGiveThePlainLoopsHitsUnderEveryVariant) {
  std::uint64_t seed = 0;
  for (const Variant variant : all_variants) {
    for (const std::size_t count : {1, 3}) {
      TaskSystem tasks({.variant = variant, .threads = count});
      for (const Version version : {Version::pruned, Version::streams, Version::batched}) {
        Workers workers;
        while (workers.size() < count) workers.push_back({{tasks}, make_cpu_searcher(version, {count, 300})});
        check_random_problems(workers, seed += 4, 4);
        check_full_buffers(workers);
      }
    }
  }
}

TEST(Search, TenMillionHitsComeInOrderInFlatMemory) {
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2});
  check_ten_million_hits({{{tasks}, make_cpu_searcher(Version::pruned)}});
}

TEST(Search, RunsInAUsersGraph) {
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 1});
    check_public_function(tasks, [&](const auto&... arguments) { return workloads::grid_search(tasks, arguments...); });
  }
}

TEST(Search, ASinkThatThrowsEndsTheSearchAndLeavesTheSystemUsable) {
  const std::vector<GridAxis> axes{{0, 1, 1'000'000}};
  const std::vector<GridConstraint> all{{{1}, 0, 1e9}};
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 2});
    int calls = 0;
    const auto fail = [&](auto) {
      ++calls;
      throw std::length_error("disk full");
    };
    EXPECT_THROW(tasks.wait(grid_search(tasks, axes, all, fail)), std::length_error);
    EXPECT_NO_THROW(tasks.sync());
    EXPECT_EQ(calls, 1);
  }
}

TEST(Search, ATimeoutEndsOneThatHasBegun) {
  const std::vector<GridAxis> endless{{0, 1, 1'000'000}, {0, 1, 1'000'000}};
  const std::vector<GridConstraint> all{{{1, 1}, 0, 1e9}};
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 2});
    const Launch search = grid_search(tasks, endless, all, [](auto) {}, {.timeout = std::chrono::milliseconds(50)});
    EXPECT_THROW(tasks.wait(search), TimedOut);
    EXPECT_NO_THROW(tasks.sync());
  }
}

// No even sum is odd, which the bounds cannot see. So the batch has no hit, and would take years.
TEST(Search, ATimeoutEndsABatchThatFindsNothing) {
  const std::vector<GridAxis> axes(16, {0, 1, 15});
  const std::vector<GridConstraint> odd{{std::vector<double>(16, 2), 225, 0}};
  const auto problem = workloads::search::problem_from(axes, odd);
  const workloads::search::Plan plan(problem, workloads::search::Method::pruned);
  const workloads::search::Batch whole{0, {0, *point_count(problem)}};
  const auto searcher = make_cpu_searcher(Version::pruned);
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 2});
    const auto search = [&] { static_cast<void>(searcher->search({tasks}, plan, whole, 0, {})); };
    EXPECT_THROW(tasks.wait(tasks.group(search, {.timeout = std::chrono::milliseconds(50)})), TimedOut);
    EXPECT_NO_THROW(tasks.sync());
  }
}

TEST(Search, TheSinkGetsNoPointAfterACancel) {
  const std::vector<GridAxis> axes{{0, 1, 100'000}};
  const std::vector<GridConstraint> all{{{1}, 0, 1e9}};
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 2});
    int calls = 0;
    const Launch request = tasks.group([&](const Launch& group) {
      grid_search(tasks, axes, all, [&tasks, &calls, group](auto) {
        if (++calls == 3) tasks.cancel(group);
      });
    });
    EXPECT_THROW(tasks.wait(request), Cancelled);
    EXPECT_NO_THROW(tasks.sync());
    EXPECT_EQ(calls, 3);
  }
}

TEST(Search, ACancelInAnotherTaskSystemLosesNoPoint) {
  const std::vector<GridAxis> axes{{0, 1, 1000}};
  const std::vector<GridConstraint> all{{{1}, 0, 1e9}};
  TaskSystem outer({.variant = Variant::serial});
  TaskSystem inner({.variant = Variant::serial});
  int calls = 0;
  const Launch request = outer.group([&](const Launch& group) {
    outer.cancel(group);
    inner.wait(grid_search(inner, axes, all, [&](auto) { ++calls; }));
  });
  EXPECT_THROW(outer.wait(request), Cancelled);
  EXPECT_EQ(calls, 1000);
}

TEST(Search, ThePublicFunctionRefusesBadProblems) {
  TaskSystem tasks({.variant = Variant::serial});
  const GridAxis axis{0, 1, std::uint64_t{1} << 32U};
  const std::vector<std::pair<std::vector<GridAxis>, std::vector<GridConstraint>>> cases{
      {{}, {{}}},
      {{axis}, {}},
      {{axis}, {{{1, 1}, 0, 1}}},
      {{axis}, {{{NAN}, 0, 1}}},
      {{axis}, {{{1}, 0, -1}}},
      {{{0, INFINITY, 1}}, {{{1}, 0, 1}}},
      {{axis, axis}, {{{1, 1}, 0, 1}}},
  };
  const auto ignore = [](std::span<const double>) {};
  for (const auto& bad : cases) {
    EXPECT_THROW(grid_search(tasks, bad.first, bad.second, ignore), std::invalid_argument);
  }
  const workloads::GridConstraint any{{1}, 0, 1};
  EXPECT_THROW(grid_search(tasks, std::span(&axis, 1), std::span(&any, 1), {}), std::invalid_argument);
}

TEST(Search, RowsAndReferencesPassTheirChecks) {
  workloads::Registry registry = workloads::built_in_workloads();
  TaskSystem tasks({.variant = Variant::spawn, .threads = 2});
  Context context{tasks};
  const workloads::Path& pruned = registry.test("search").cpu;
  check_row(context, pruned, "pruned", workloads::search::instance_points, true);
  check_row(context, pruned, "pruned", std::uint64_t{1} << 30U, false);
  check_row(context, registry.test("search_dense").cpu, "pruned", 2'000'000, false);
  for (const std::uint64_t size : {0, 1, 300'001}) {
    check_row(context, registry.test("search_exhaustive").cpu, "streams", size, true);
  }
  check_row(context, registry.test("search_exhaustive").cpu, "batched", 70'000'000, false);
  EXPECT_THROW(check_row(context, pruned, "pruned", std::uint64_t{1} << 40U, false), workloads::InputError);
}

}  // namespace
}  // namespace weft::testing
