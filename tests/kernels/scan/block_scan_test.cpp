#include "kernels/scan/expected_scan.hpp"
#include "support/instruction_sets.hpp"

#include <limits>

namespace weft::testing {
namespace {

using kernels::BlockScanOptions;
using kernels::InstructionSet;

std::vector<BlockScanOptions> all_options() {
  std::vector<BlockScanOptions> all;
  for (const ScanKind kind : both_kinds) {
    for (const InstructionSet set : instruction_sets()) {
      all.push_back({.kind = kind, .stores = kernels::Stores::cached, .instruction_set = set});
      all.push_back({.kind = kind, .stores = kernels::Stores::streaming, .instruction_set = set});
    }
  }
  return all;
}

template <class T>
class BlockScan : public ::testing::Test {};
TYPED_TEST_SUITE(BlockScan, ScannedTypes, );

TYPED_TEST(BlockScan, MatchesTheStandardLibraryAtEverySizeAndAlignment) {
  using T = TypeParam;
  for (std::size_t size = 0; size < 2100; size += size < 300 ? 1 : 59) {
    for (const Placement at : {Placement::apart(size, size % 5, size % 17), Placement::in_place(size, size % 19)}) {
      const std::vector<T> before = exactly_summable<T>(at.array_size());
      const auto input = at.input(before.data());
      const T sum = std::accumulate(input.begin(), input.end(), T{});
      for (const BlockScanOptions& options : all_options()) {
        std::vector<T> array = before;
        ASSERT_EQ(kernels::sum_block(input, options.instruction_set), sum) << at;
        ASSERT_EQ(kernels::scan_block(at.input(array.data()), at.output(array.data()), 7, options), sum + 7) << at;
        ASSERT_TRUE(same_elements(array, at.scanned(before, options.kind, T{7}))) << at;
      }
    }
  }
}

TEST(FloatBlockScan, AHugeOrMissingValueLeavesEarlierSumsAlone) {
  for (const float odd : {1e30F, std::numeric_limits<float>::infinity(), std::numeric_limits<float>::quiet_NaN()}) {
    std::vector<float> values(1000, 1);
    values[501] = odd;
    kernels::scan_block<float>(values, values, 0);
    for (std::size_t i = 0; i <= 501; ++i) ASSERT_EQ(values[i], static_cast<float>(i));
    EXPECT_FALSE(values[502] < odd);
  }
}

TEST(FloatBlockScan, RefusesSpansOfDifferentSizesOrThatPartlyOverlap) {
  std::vector<float> three(3);
  std::vector<float> four(4);
  EXPECT_THROW(kernels::scan_block<float>(three, four, 0), std::invalid_argument);
  const std::span<float> all(four);
  EXPECT_THROW(kernels::scan_block<float>(all.first(3), all.last(3), 0), std::invalid_argument);
  EXPECT_THROW(kernels::scan_block<float>(all.last(3), all.first(3), 0), std::invalid_argument);
  EXPECT_NO_THROW(kernels::scan_block<float>(all.first(2), all.last(2), 0));
}

}  // namespace
}  // namespace weft::testing
