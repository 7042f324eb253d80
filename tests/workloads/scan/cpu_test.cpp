#include "interface/errors.hpp"
#include "kernels/scan/expected_scan.hpp"
#include "scan/block_chain.hpp"
#include "scan/cpu_scan.hpp"
#include "scan/problem.hpp"
#include "support/variants.hpp"
#include "workloads/scan/rows.hpp"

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
        tasks.wait(scan::launch_scan(tasks, at.input(array.data()), at.output(array.data()), kind));
        ASSERT_TRUE(same_elements(array, expected)) << at << ", " << to_string(variant) << " on " << threads;
      }
    }
  }
}

TEST(BlockChain, ABlockWaitsOnlyForTheSumsBeforeIt) {
  scan::BlockChain<int> chain(3);
  for (std::size_t block = 0; block < 3; ++block) ASSERT_EQ(chain.draw(), block);
  std::array<int, 3> before{};
  {
    const std::jthread last([&] { before[2] = chain.sum_before(2, 100); });
    const std::jthread middle([&] { before[1] = chain.sum_before(1, 10); });
    before[0] = chain.sum_before(0, 1);
  }
  EXPECT_EQ(before, (std::array{0, 1, 11}));
}

TEST(ScanCheck, FindsOneWrongElement) {
  const std::vector<float> input(100'000, 1);
  std::vector<float> output = expected_scan<float>(input, ScanKind::exclusive);
  const scan::Criterion criterion{ScanKind::exclusive, scan::worst_relative_error(kernels::scan_roundings, 100'000)};
  const auto wrong = [&] { return scan::first_mismatch(input.data(), output.data(), 0, input.size(), 0, criterion); };
  EXPECT_EQ(wrong().index, scan::no_mismatch);
  output.back() += 1;
  EXPECT_EQ(wrong().index, 99'999U);
  EXPECT_EQ(wrong().expected, 99'999);
}

TEST(ScanRows, AreRightOnTheCpu) {
  auto registry = workloads::built_in_workloads();
  for (const Variant variant : all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 3});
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

TEST(ScanRows, ASizeBeyondMemoryIsUnavailable) {
  TaskSystem tasks({.variant = Variant::serial});
  workloads::Context context{tasks};
  const workloads::Case input{.algorithm = "tuned", .type = "int64", .size = UINT64_MAX};
  EXPECT_THROW(workloads::built_in_workloads().test("scan").cpu.make(input, context), workloads::Unavailable);
}

}  // namespace
}  // namespace weft::testing
