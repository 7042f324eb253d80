#include "support/fixture.hpp"

#include "interface/errors.hpp"
#include "support/thrown.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

namespace weft::workloads {
namespace {

/// Squares `size` numbers. The check reports which side wrote them, and how many are poison.
template <class T>
Parts squares(Fixture& fixture) {
  const auto input = fixture.input(fixture.wanted.size, [](std::size_t i) { return static_cast<T>(i); });
  const auto output = fixture.output<T>(input.size());
  const auto square = [=] { std::ranges::transform(input, output.begin(), [](T value) { return value * value; }); };
  const auto check = [=, reference = fixture.last_reference()](Context&) {
    const auto poisoned = std::ranges::count_if(output, [](T value) { return std::isnan(value); });
    return "'" + *reference + "' " + std::to_string(poisoned) + (output[3] == 9 ? " right" : " wrong");
  };
  return {.run = [=](Context&) { return Sample{wall_ms(square)}; },
          .check = check,
          .on_peer = [=](const CpuPeer& peer) { return std::vector{wall_reference(peer.name(), square)}; },
          .references = {wall_reference("by hand", square)},
          .limits = {wall_reference("floor", [] {})},
          .work = {.bytes = sizeof(T)}};
}

class Fixtures : public ::testing::Test {
 protected:
  TaskSystem tasks{{.threads = 2}};
  Context context{tasks};
};

TEST_F(Fixtures, PoisonAllOfAnOutputAndTellTheCheckWhoWroteIt) {
  const auto benchmark = maker(squares<float>)({.size = 100'003}, context);
  benchmark->poison(context);
  EXPECT_EQ(benchmark->check(context), "'' 100003 wrong");

  const std::vector<Reference> references = benchmark->references(Variant::serial);
  ASSERT_EQ(references.size(), 2U);
  references[0].run();
  EXPECT_EQ(benchmark->check(context), "'plain loop' 0 right");
  references[1].run();
  benchmark->limits().at(0).run();
  EXPECT_EQ(benchmark->check(context), "'by hand' 0 right");
  static_cast<void>(benchmark->run(context));
  EXPECT_EQ(benchmark->check(context), "'' 0 right");
}

TEST_F(Fixtures, KeepWhatTheyMadeUntilTheBenchmarkEndsAndDestroyTheLastFirst) {
  const auto set_up = +[](Fixture& fixture, std::string* order) {
    for (const char name : {'a', 'b', 'c'}) {
      static_cast<void>(fixture.make<std::shared_ptr<void>>(nullptr, [=](void*) { *order += name; }));
    }
    return Parts{};
  };
  std::string order;
  auto benchmark = maker(set_up, &order)({}, context);
  EXPECT_EQ(order, "");
  benchmark.reset();
  EXPECT_EQ(order, "cba");
}

TEST_F(Fixtures, FollowTheTypeAndRefuseWhatCannotBe) {
  const auto make = by_type({{"float", maker(squares<float>)}, {"double", maker(squares<double>)}});
  EXPECT_EQ(make({}, context)->work().bytes, 4);
  EXPECT_EQ(make({.type = "double"}, context)->work().bytes, 8);
  EXPECT_EQ(testing::thrown<InputError>([&] { make({.type = "half"}, context); }),
            "--type must be float or double, not 'half'");
  EXPECT_THROW(make({.size = std::uint64_t{1} << 63}, context), Unavailable);
}

}  // namespace
}  // namespace weft::workloads
