#include "kernels/search/problems.hpp"

#include <weft/kernels/detail/search.hpp>

#include <gtest/gtest.h>

#include <limits>
#include <map>
#include <numeric>
#include <string>

namespace weft::testing {
namespace {

using kernels::search::Method;
using kernels::search::Plan;
using kernels::search::Tally;

constexpr std::array methods{Method::pruned, Method::exhaustive};

Hits hits_of(const Plan& plan, Range range, std::size_t wanted) {
  static Hits buffer(1U << 20U);
  Tally tally;
  const std::vector<Range> parts = plan.divide(range, wanted);
  EXPECT_LT(parts.size(), 2 * wanted);
  for (const Range part : parts) plan.find(part, buffer, tally);
  EXPECT_EQ(tally.first_dropped, UINT64_MAX);
  return {buffer.data(), buffer.data() + std::min(tally.offered, buffer.size())};
}

void expect_planned_hits(const Problem& problem, std::size_t count) {
  const Hits expected = plain_hits(problem, whole(problem));
  EXPECT_EQ(expected.size(), count);
  for (const Method method : methods) EXPECT_EQ(hits_of(Plan(problem, method), whole(problem), 5), expected);
}

TEST(SearchPlan, ThePlainLoopNumbersPointsWithTheFirstVariableSlowest) {
  const Problem problem = problem_of({{0, 1, 3}, {10, -2, 4}}, {{{2, 1}, 10, 0}});
  EXPECT_EQ(plain_hits(problem, whole(problem)), (Hits{0, 5, 10}));
  EXPECT_EQ(plain_hits(problem, {1, 10}), Hits{5});
}

TEST(SearchPlan, AgreesWithThePlainLoopOnRandomProblems) {
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    const RandomProblem random(seed, seed % 10 == 0 ? 100'000 : 6000);
    const Problem& problem = random.problem();
    const Range all = whole(problem);
    const Range part{all.end / 7, all.end - all.end / 3};
    const Hits expected = plain_hits(problem, all);
    ASSERT_TRUE(std::ranges::binary_search(expected, random.planted())) << "seed " << seed;
    const Hits in_part(std::ranges::lower_bound(expected, part.begin), std::ranges::lower_bound(expected, part.end));
    for (const Method method : methods) {
      const Plan plan(problem, method);
      ASSERT_EQ(hits_of(plan, all, 1), expected) << "seed " << seed << ", method " << static_cast<int>(method);
      ASSERT_EQ(hits_of(plan, part, 1 + seed % 200), in_part)
          << "seed " << seed << ", method " << static_cast<int>(method);
    }
  }
}

// The test above is only as good as its problems.
TEST(SearchPlan, TheRandomProblemsAreOfEveryAwkwardKind) {
  std::map<std::string, int> counts;
  for (std::uint64_t seed = 0; seed < 1500; ++seed) {
    const RandomProblem random(seed, 6000);
    const Problem& problem = random.problem();
    const auto axes = std::span(problem.axes).first(problem.variable_count);
    const Constraint& first = problem.constraints[0];
    const auto row = std::span(first.coefficients).first(problem.variable_count);
    const auto x = point_at(problem, random.planted());
    const auto has = [&](const char* kind, bool it) { counts[kind] += it ? 1 : 0; };
    has("negative", std::ranges::any_of(row, [](double c) { return c < 0; }));
    has("zero", std::ranges::count(row, 0.0) != 0);
    has("badly scaled", std::ranges::any_of(row, [](double c) { return std::fabs(c) > 1e20; }));
    has("singular", random.is_singular());
    has("unequal axes", axes.front().count > 2 * axes.back().count);
    has("an axis of one value", std::ranges::count(axes, 1, &Axis::count) != 0);
    has("fewer constraints", problem.constraint_count < problem.variable_count);
    has("more constraints", problem.constraint_count > problem.variable_count);
    has("on a bound",
        std::fabs(std::inner_product(row.begin(), row.end(), x.begin(), 0.0) - first.target) == first.tolerance);
  }
  for (const auto& [kind, count] : counts) EXPECT_GT(count, 100) << kind;
}

TEST(SearchPlan, KeepsThePlantedHitOfGridsTooLargeToList) {
  for (std::uint64_t seed = 0; seed < 500; ++seed) {
    const RandomProblem random(seed, 4e18);
    const std::uint64_t hit = random.planted();
    const Range near{hit - std::min<std::uint64_t>(hit, 3000), std::min(hit + 3000, whole(random.problem()).end)};
    const Hits expected = plain_hits(random.problem(), near);
    ASSERT_FALSE(expected.empty());
    for (const Method method : methods) {
      ASSERT_EQ(hits_of(Plan(random.problem(), method), near, 3), expected) << "seed " << seed;
    }
  }
}

TEST(SearchPlan, DoesNotFuseMultiplyAndAdd) {
  // The product is 1 − 2^-60, which rounds to 1.
  expect_planned_hits(problem_of({{-1, 1, 1}, {1 + 0x1p-30, 1, 1}}, {{{1, 1 - 0x1p-30}, 0, 0}}), 1);
}

TEST(SearchPlan, KeepsPointsThatMatchOnlyByRounding) {
  expect_planned_hits(problem_of({{0x1p60, 1, 1}, {0, 1, 1000}}, {{{1, 1}, 0x1p60, 0}}), 129);
  expect_planned_hits(problem_of({{0, 1e-200, 300}}, {{{1e-200}, 0, 0}}), 300);
}

TEST(SearchPlan, HandlesOverflowAndConstraintsThatAllowAllOrNothing) {
  const Axis axis{-50, 1, 100};
  expect_planned_hits(problem_of({axis, axis}, {{{1e308, -1e308}, 0, 1}}), 3);
  expect_planned_hits(problem_of({axis, axis}, {{{1, 1}, 0, std::numeric_limits<double>::infinity()}}), 10'000);
  expect_planned_hits(problem_of({axis, axis}, {{{0, 0}, 0, 0}}), 10'000);
  expect_planned_hits(problem_of({axis, axis}, {{{0, 0}, 1, 0.5}}), 0);
  expect_planned_hits(problem_of({axis, axis}, {{{1, 1}, 5, 1}, {{1, 1}, -5, 1}}), 0);
}

TEST(SearchPlan, PrunesADenseSystemOfTenVariables) {
  Problem problem{10, 10};
  std::mt19937_64 random(1);
  std::uint64_t planted = 0;
  for (unsigned i = 0; i < 10; ++i) {
    problem.axes[i] = {0, 1, 60};
    planted = planted * 60 + 20 + i;
    for (unsigned j = 0; j < 10; ++j) {
      problem.constraints[i].coefficients[j] = std::uniform_real_distribution(-1.0, 1.0)(random);
      problem.constraints[i].target += problem.constraints[i].coefficients[j] * (20 + j);
    }
    problem.constraints[i].tolerance = 0.01;
  }
  EXPECT_EQ(hits_of(Plan(problem, Method::pruned), whole(problem), 64), Hits{planted});
}

TEST(SearchPlan, AFullBufferHoldsEveryHitBelowTheFirstDropped) {
  const Problem problem = problem_of({{0, 1, 100}, {0, 1, 100}}, {{{1, 1}, 0, 1000}});
  for (const Method method : methods) {
    const Plan plan(problem, method);
    Hits buffer(1000);
    Tally tally;
    plan.find({5000, 5900}, buffer, tally);
    plan.find({0, 5000}, buffer, tally);
    EXPECT_EQ(tally.first_dropped, 100);
    EXPECT_EQ(Hits(buffer.begin() + 900, buffer.end()), plain_hits(problem, {0, 100}));
  }
}

}  // namespace
}  // namespace weft::testing
