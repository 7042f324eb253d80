#include "interface/errors.hpp"
#include "kernels/scan/expected_scan.hpp"
#include "scan/bench/cpu_scan.hpp"
#include "scan/bench/problem.hpp"
#include "scan/block_chain.hpp"
#include "support/rows.hpp"
#include "support/variants.hpp"
#include "workloads/scan/commands.hpp"

#include <weft/kernels/detail/scan_pass.hpp>
#include <weft/workloads/scan.hpp>

namespace weft::testing {
namespace {

namespace scan = workloads::scan;

TEST(ScanPasses, MatchTheStandardLibraryAtEverySmallSize) {
  using T = std::uint32_t;
  for (const auto method : {scan::Method::naive, scan::Method::doubling, scan::Method::work_efficient}) {
    for (std::size_t size = 0; size <= 260; ++size) {
      for (const ScanKind kind : both_kinds) {
        const auto at = Placement::apart(size, 0, 0);
        const std::vector<T> before = exactly_summable<T>(at.array_size());
        std::vector<T> array = before;
        std::vector<T> spare(size);
        for (const auto& pass :
             scan::plan_passes<T>(method, kind, at.input(array.data()), at.output(array.data()), spare)) {
          // Last to first, which would show an item that depends on an earlier one.
          for (std::size_t item = pass.items(); item > 0; --item) kernels::run_scan_pass(pass, item - 1, item);
        }
        ASSERT_TRUE(same_elements(array, at.scanned(before, kind))) << at << ", method " << static_cast<int>(method);
      }
    }
  }
}

TEST(ScanPasses, WorkEfficientAddsFewerThanTwiceAnElement) {
  const std::vector<float> input(1000);
  std::vector<float> output(1000);
  const auto passes = scan::plan_passes<float>(scan::Method::work_efficient, ScanKind::exclusive, input, output, {});
  std::size_t additions = 0;
  for (const auto& pass : std::span(passes).subspan(1)) additions += pass.items();
  EXPECT_LT(additions, 2000U);
  EXPECT_EQ(scan::name_of(passes.front()), "scan shift");
  EXPECT_EQ(scan::name_of(passes.back()), "scan down-sweep 0");
}

template <class T>
class TunedScan : public ::testing::Test {};
TYPED_TEST_SUITE(TunedScan, ScannedTypes, );

TYPED_TEST(TunedScan, IsRightUnderEveryVariantAndWithMoreThreadsThanCores) {
  using T = TypeParam;
  for (const Placement at : {Placement::apart(0, 0, 0), Placement::apart(32769, 3, 1), Placement::in_place(65536, 0),
                             Placement::in_place(700'001, 5)}) {
    const std::vector<T> before = exactly_summable<T>(at.array_size());
    const ScanKind kind = both_kinds[at.size % 2];
    const std::vector<T> expected = at.scanned(before, kind);
    for (const Variant variant : all_variants) {
      for (const int threads : {1, 2, 32}) {
        TaskSystem tasks({.variant = variant, .threads = threads});
        std::vector<T> array = before;
        const auto input = at.input(array.data());
        const auto output = at.output(array.data());
        tasks.wait(kind == ScanKind::inclusive ? workloads::inclusive_scan(tasks, input, output)
                                               : workloads::exclusive_scan(tasks, input, output));
        ASSERT_TRUE(same_elements(array, expected)) << at << ", " << to_string(variant) << " on " << threads;
      }
    }
  }
}

TEST(PublicScan, WaitsForWhatItComesAfterAndWrapsSignedExtremes) {
  TaskSystem tasks({.variant = Variant::sleep, .threads = 3});
  std::vector<std::int32_t> narrow(100'000);
  std::vector<std::int64_t> wide(50'000);
  const Event filled = tasks.event();
  workloads::inclusive_scan(tasks, narrow, std::span(narrow), {.after = {filled}});
  workloads::inclusive_scan(tasks, wide, std::span(wide), {.after = {filled}});
  std::ranges::copy(extremes<std::int32_t>(narrow.size()), narrow.begin());
  std::ranges::copy(extremes<std::int64_t>(wide.size()), wide.begin());
  filled.set();
  tasks.sync();
  EXPECT_TRUE(same_elements(narrow, wrapping_inclusive_sums(extremes<std::int32_t>(narrow.size()))));
  EXPECT_TRUE(same_elements(wide, wrapping_inclusive_sums(extremes<std::int64_t>(wide.size()))));
  EXPECT_THROW(workloads::exclusive_scan(tasks, wide, std::span(wide).first(3)), std::invalid_argument);
}

TEST(PublicScan, CanBeRecordedAndReplayed) {
  TaskSystem tasks({.variant = Variant::sleep, .threads = 3});
  std::vector<std::uint32_t> values = exactly_summable<std::uint32_t>(300'000);
  std::vector<std::uint32_t> expected = values;
  const Graph graph = tasks.record([&] { workloads::inclusive_scan(tasks, values, std::span(values)); });
  for (int i = 0; i < 4; ++i) {
    tasks.replay(graph);
    expected = expected_scan<std::uint32_t>(expected, ScanKind::inclusive);
  }
  tasks.sync();
  EXPECT_TRUE(same_elements(values, expected));
}

TEST(PublicScan, FloatsStayWithinTheStatedError) {
  const std::vector<float> input = fractions(3'000'000);
  std::vector<float> sums(input.size());
  for (const int threads : {1, 3}) {
    TaskSystem tasks({.variant = Variant::sleep, .threads = threads});
    tasks.wait(workloads::inclusive_scan(tasks, input, std::span(sums)));
    EXPECT_TRUE(within_stated_error(sums, input));
  }
}

TEST(ScanCommand, ScansFilesOnTheCpu) {
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2});
  expect_right_scan_command({tasks});
}

TEST(BlockChain, ABlockWaitsOnlyForTheSumsBeforeIt) {
  scan::BlockChain<int> chain(3);
  for (std::size_t block = 0; block < 3; ++block) ASSERT_EQ(chain.draw().block, block);
  std::array<int, 3> before{};
  {
    const std::jthread last([&] { before[2] = chain.sum_before({2, 0}, 100); });
    const std::jthread middle([&] { before[1] = chain.sum_before({1, 0}, 10); });
    before[0] = chain.sum_before({0, 0}, 1);
  }
  EXPECT_EQ(before, (std::array{0, 1, 11}));
}

TEST(ScanCheck, FindsOneWrongElementEvenInALibrarysOutput) {
  const std::vector<float> input(100'000, 1);
  std::vector<float> output = expected_scan<float>(input, ScanKind::exclusive);
  const scan::Criterion criterion{ScanKind::exclusive, scan::worst_relative_error(100'000, 100'000)};
  const auto wrong = [&] { return scan::first_mismatch(input.data(), output.data(), 0, input.size(), 0, criterion); };
  EXPECT_EQ(wrong().index, scan::no_mismatch);
  output.back() += 1;
  EXPECT_EQ(wrong().index, 99'999U);
  EXPECT_EQ(wrong().expected, 99'999);
}

TEST(ScanRows, AreRightOnTheCpu) {
  auto registry = workloads::built_in_workloads();
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 3, .check_deps = true});
    workloads::Context context{tasks};
    for (const std::uint64_t size : {0, 1, 2, 70'001}) {
      for (const char* name : {"scan", "scan_passes"}) expect_right_rows(registry.test(name), size, context);
    }
  }
}

TEST(ScanRows, FloatOnesCountOnPastTheLastWholeFloat) {
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2});
  workloads::Context context{tasks};
  const workloads::Case input{
      .algorithm = "tuned", .type = "float", .size = 17'000'000, .fill = workloads::Fill::ones, .threads = 2};
  expect_right_row(workloads::built_in_workloads().test("scan").cpu, input, context);
}

TEST(ScanRows, ABlockSizeOutOfRangeIsRefused) {
  TaskSystem tasks({.variant = Variant::serial});
  workloads::Context context{tasks};
  auto registry = workloads::built_in_workloads();
  for (const char* block_size : {"15", "1025"}) {
    workloads::Case input{.algorithm = "naive", .type = "int32", .size = 1};
    input.arguments.set("--block-size", block_size);
    EXPECT_THROW(registry.test("scan").cpu.make(input, context), workloads::InputError);
  }
}

TEST(ScanRows, ASizeBeyondMemoryIsUnavailable) {
  TaskSystem tasks({.variant = Variant::serial});
  workloads::Context context{tasks};
  const workloads::Case input{.algorithm = "tuned", .type = "int64", .size = UINT64_MAX};
  EXPECT_THROW(workloads::built_in_workloads().test("scan").cpu.make(input, context), workloads::Unavailable);
}

}  // namespace
}  // namespace weft::testing
