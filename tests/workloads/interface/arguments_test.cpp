#include "interface/arguments.hpp"

#include "interface/errors.hpp"
#include "interface/size_text.hpp"

#include <gmock/gmock.h>

namespace weft::workloads {
namespace {

auto is_refused_with(const std::string& message) { return ::testing::ThrowsMessage<InputError>(message); }

Arguments with_x(const std::string& value) {
  Arguments arguments;
  arguments.set("--x", value);
  return arguments;
}

TEST(ParseSize, ReadsEveryNotation) {
  const std::pair<const char*, std::uint64_t> cases[] = {{"0", 0},
                                                         {"010", 10},
                                                         {"3k", 3000},
                                                         {"3K", 3000},
                                                         {"40M", 40'000'000},
                                                         {"5G", 5'000'000'000},
                                                         {"1M+1", 1'000'001},
                                                         {"2^0", 1},
                                                         {"2^24-3", 16'777'213},
                                                         {"2^63", std::uint64_t{1} << 63},
                                                         {"18446744073709551615", ~std::uint64_t{0}}};
  for (const auto& [text, size] : cases) EXPECT_EQ(parse_size(text, "--size"), size) << text;
}

TEST(ParseSize, RefusesWhatIsMalformedOrOutOfRange) {
  for (const std::string text :
       {"", "-1", " 1", "1 ", "1.5M", "1e6", "0x10", "1m", "1MB", "3^2", "2^", "2^-1", "2^4k", "2^64", "2^4-", "2^4-17",
        "18446744073709551616", "20000000000G", "2^63+9223372036854775808"}) {
    EXPECT_THAT([&] { return parse_size(text, "--size"); },
                is_refused_with("--size must be a size such as 1000, 40M or 2^24-3, not '" + text + "'"));
  }
}

TEST(Arguments, NamesAMissingOption) {
  const Arguments arguments = with_x("");
  EXPECT_TRUE(arguments.has("--x"));
  EXPECT_FALSE(arguments.has("--y"));
  EXPECT_THAT([&] { return arguments.text("--y"); }, is_refused_with("--y is required"));
}

TEST(Arguments, HoldsWholeNumbersToTheirBounds) {
  EXPECT_EQ(with_x("2").whole("--x", 2, 1000), 2U);
  EXPECT_EQ(with_x("1k").whole("--x", 2, 1000), 1000U);
  for (const std::string text : {"1", "1001", "2.5", "two"}) {
    EXPECT_THAT([&] { return with_x(text).whole("--x", 2, 1000); },
                is_refused_with("--x must be a whole number from 2 to 1000, not '" + text + "'"));
  }
}

TEST(Arguments, ReadsOnlyFiniteReals) {
  EXPECT_EQ(with_x("-2.5e-1").real("--x"), -0.25);
  EXPECT_EQ(with_x("+2").real("--x"), 2);
  for (const std::string text : {"", "+-2", "nan", "inf", "1e999", "0,3", "1x"}) {
    EXPECT_THAT([&] { return with_x(text).real("--x"); },
                is_refused_with("--x must be a finite number, not '" + text + "'"));
  }
}

}  // namespace
}  // namespace weft::workloads
