#include <weft/kernels/saxpy.hpp>

#include "kernels/saxpy/saxpy_case.hpp"
#include "support/instruction_sets.hpp"

#include <weft/kernels/detail/textbook.hpp>

namespace weft::kernels {
namespace {

template <class Saxpy, class... Rest>
void expect_exact_at_every_alignment(Saxpy saxpy, Rest... rest) {
  for (const std::size_t size : {0, 1, 2, 15, 16, 17, 31, 32, 33, 100, 1025}) {
    for (std::size_t offset = 0; offset < 16; ++offset) {
      for (const bool is_in_place : {false, true}) {
        testing::SaxpyCase one(size, offset * 3 % 16, offset * 7 % 16, offset, is_in_place);
        one.call(saxpy, one.memory, rest...);
        ASSERT_TRUE(one.is_right());
      }
    }
  }
}

TEST(SaxpyKernels, PlainAndScalarRoundTheProduct) {
  expect_exact_at_every_alignment(saxpy_plain);
  expect_exact_at_every_alignment(saxpy_scalar);
}

TEST(SaxpyKernels, EveryInstructionSetGivesTheSameBits) {
  for (const InstructionSet set : testing::instruction_sets()) {
    SCOPED_TRACE(to_string(set));
    expect_exact_at_every_alignment(saxpy_vector, Stores::cached, set);
    expect_exact_at_every_alignment(saxpy_vector, Stores::streaming, set);
  }
}

}  // namespace
}  // namespace weft::kernels
