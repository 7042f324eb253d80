#include "compaction/bench/launches.hpp"
#include "compaction/bench/problem.hpp"
#include "support/instruction_sets.hpp"
#include "support/rows.hpp"
#include "support/variants.hpp"
#include "workloads/compaction/selection_case.hpp"
#include "workloads/scan/commands.hpp"

#include <weft/workloads/compact.hpp>

#include <sys/mman.h>

namespace weft::testing {
namespace {

using kernels::InstructionSet;
using kernels::Selection;

TEST(BlockSelect, MatchesTheStandardLibraryAtEverySmallSize) {
  for (std::size_t size = 0; size < 1200; size += size < 40 ? 1 : 231) {
    for (const SelectionCase& given : SelectionCase::all({size, size % 5, size % 3, size % 4 == 0 ? 20U : 1U})) {
      for (const InstructionSet set : instruction_sets()) {
        std::vector<std::byte> block = given.memory();
        const Selection selection = given.in(block.data());
        const std::size_t count = select_block(selection, 0, selection.candidates(), selection.output().data(), set);
        ASSERT_TRUE(given.is_met_by(block, count, true));
      }
    }
  }
}

TEST(CpuSelect, IsRightAroundBlockEdgesUnderEveryVariantAndWithMoreThreadsThanCores) {
  using Layout = SelectionCase::Layout;
  for (const Layout layout : {Layout{0}, Layout{1}, Layout{16384, 1, 0}, Layout{16385, 0, 3}, Layout{16386, 2, 2},
                              Layout{100'003, 3, 1, 20'000}}) {
    const auto cases = SelectionCase::all(layout);
    for (const Variant variant : all_variants) {
      TaskSystem tasks({.variant = variant, .threads = variant == Variant::sleep ? 16 : 2});
      for (const SelectionCase& given : cases) {
        std::vector<std::byte> block = given.memory();
        std::size_t count = SIZE_MAX;
        tasks.wait(workloads::detail::launch_selection(tasks, given.in(block.data()), count, {}, {}));
        ASSERT_TRUE(given.is_met_by(block, count, true)) << to_string(variant);
        if (given.is_in_place() || variant != Variant::sleep) continue;

        block = given.memory();
        const Selection selection = given.in(block.data());
        std::vector<std::uint64_t> places(selection.candidates());
        count = SIZE_MAX;
        tasks.wait(workloads::compaction::launch_steps(tasks, selection, places, count));
        ASSERT_TRUE(given.is_met_by(block, count, false)) << "by scan";
      }
    }
  }
}

TEST(CpuSelect, FollowsItsPredecessorsInARecordedGraph) {
  TaskSystem tasks({.variant = Variant::sleep, .threads = 3});
  std::vector<std::int32_t> values(100'000);
  std::vector<std::uint32_t> indices(values.size());
  std::size_t period = 1;
  std::size_t repeated = 0;
  std::size_t kept = 0;
  const Graph graph = tasks.record([&] {
    const Launch filled = tasks.launch(values.size(), [&](std::size_t i) { values[i] = i % period == 0 ? 7 : 0; });
    const Launch found =
        workloads::repeats(tasks, std::span(values), std::span(indices), repeated, {.after = {filled}});
    workloads::compact(tasks, values, std::span(values), kept, {.after = {found}});
  });
  for (const std::size_t next : {4, 10, 5}) {
    period = next;
    tasks.wait(tasks.replay(graph));
    ASSERT_EQ(kept, values.size() / period);
    ASSERT_EQ(repeated, kept * (period - 2));
    EXPECT_EQ(indices[repeated - 1], values.size() - 2);
    EXPECT_EQ(values[kept - 1], 7);
  }
}

TEST(Selection, RefusesOutputsThatAreShortOrOverlapOrTooNarrow) {
  std::vector<std::int32_t> values(20);
  const std::span all(values);
  const auto compact = [](auto input, auto output) { return Selection::non_zeros(input, output).candidates(); };
  const auto repeats = [](auto input, auto output) { return Selection::repeats(input, output).candidates(); };
  EXPECT_EQ(compact(all.first(10), all.last(10)), 10U);
  EXPECT_THROW(compact(all.first(10), all.last(9)), std::invalid_argument);
  EXPECT_THROW(compact(all.first(10), all.last(11)), std::invalid_argument);
  EXPECT_EQ(repeats(all.first(10), all.last(9)), 9U);
  EXPECT_THROW(repeats(all.first(10), all.last(8)), std::invalid_argument);
  EXPECT_THROW(repeats(all, all), std::invalid_argument);

  // A Selection only looks at the sizes, so address space will do.
  constexpr std::size_t size = (std::size_t{1} << 31) + 2;
  void* const space = mmap(nullptr, 8 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (space == MAP_FAILED) GTEST_SKIP() << "needs 16 GiB of address space";
  const std::span huge(static_cast<std::int32_t*>(space), 2 * size);
  EXPECT_EQ(repeats(huge.first(size - 1), huge.last(size)), size - 2);
  EXPECT_THROW(repeats(huge.first(size), huge.last(size)), std::invalid_argument);
  EXPECT_EQ(repeats(huge.first(size), std::span(static_cast<std::uint32_t*>(space) + size, size)), size - 1);
  munmap(space, 8 * size);
}

TEST(CompactionCheck, FindsOneWrongResult) {
  const workloads::compaction::Problem problem{.picks_repeats = true, .size = 5, .recipe = {.is_ones = true}};
  EXPECT_EQ(problem.count(0, 5), 4U);
  std::array<std::uint32_t, 4> indices{0, 1, 2, 3};
  EXPECT_EQ(problem.first_mismatch(indices.data(), 0, 5, 0).index, workloads::scan::no_mismatch);
  indices[3] = 4;
  EXPECT_EQ(problem.first_mismatch(indices.data(), 0, 5, 0).index, 3U);
}

TEST(CompactionRows, AreRightOnTheCpu) {
  auto registry = workloads::built_in_workloads();
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 3, .check_deps = true});
    workloads::Context context{tasks};
    for (const std::uint64_t size : {0, 1, 2, 70'001}) {
      for (const char* name : {"compact", "repeats"}) expect_right_rows(registry.test(name), size, context);
    }
  }
}

TEST(CompactionCommands, PickFromFilesOnTheCpu) {
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2});
  expect_right_compaction_commands({tasks});
}

}  // namespace
}  // namespace weft::testing
