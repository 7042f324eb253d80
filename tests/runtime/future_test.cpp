#include "runtime/fixture.hpp"

#include <memory>

namespace weft::testing {
namespace {

class Futures : public SystemTest {};
WEFT_RUN_UNDER(Futures, all_variants, 2);

TEST_P(Futures, CarryAValueThatMayBeMoveOnly) {
  const Event gate = tasks().event();
  const auto made =
      tasks().async([seed = std::make_unique<int>(7)] { return std::make_unique<int>(*seed * 6); }, {.after = {gate}});
  const Future<int> doubled = tasks().async([made] { return 2 * *made.value(); }, {.after = {made}});
  EXPECT_THAT(thrown<std::logic_error>([&] { made.value(); }), HasSubstr("pending"));
  gate.set();
  EXPECT_EQ(tasks().get(doubled), 84);
  const std::unique_ptr<int> taken = std::move(tasks().get(made));
  EXPECT_EQ(*taken, 42);
}

TEST_P(Futures, RethrowAFailureAndCountThatAsItsReport) {
  const Future<int> bad = tasks().async([]() -> int { throw Boom(); });
  const Future<void> skipped = tasks().async([] {}, {.after = {bad}});
  EXPECT_THROW(tasks().get(skipped), Boom);
  EXPECT_THROW(bad.value(), Boom);
  EXPECT_THAT(thrown<std::logic_error>([] { Future<int>().value(); }), HasSubstr("empty"));
}

TEST_P(Futures, AreNamedInAVectorAndKeepTheValueOnlyWhileTheyLast) {
  auto counted = std::make_shared<int>(3);
  {
    std::vector<Future<std::shared_ptr<int>>> parts(6);
    for (auto& part : parts) part = tasks().async([&] { return counted; });
    tasks().run(1, [&](std::size_t) { EXPECT_EQ(counted.use_count(), 7); }, {.after = parts});
  }
  EXPECT_EQ(counted.use_count(), 1);
}

}  // namespace
}  // namespace weft::testing
