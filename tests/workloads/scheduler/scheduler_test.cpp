#include "benchmarks/scheduler/scheduler.hpp"

#include "support/every_side.hpp"
#include "support/variants.hpp"

#include <gmock/gmock.h>

#include <numeric>

namespace weft::workloads::scheduler {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Registry scheduler_tests() {
  Registry registry;
  add_to(registry);
  return registry;
}

void run_tasks(const Step& step, std::size_t first = 0) {
  for (std::size_t task = first; task < step.tasks; ++task) step.body(task);
}

/// Runs the steps in order, but `early` just before `overtaken`.
void run_with_overtaking(Program& program, std::size_t early, std::size_t overtaken) {
  program.poison();
  for (std::size_t i = 0; i < program.steps().size(); ++i) {
    if (i == overtaken) run_tasks(program.steps()[early]);
    if (i != early) run_tasks(program.steps()[i]);
  }
}

std::size_t edges_of(const Program& program) {
  return std::accumulate(program.steps().begin(), program.steps().end(), std::size_t{0},
                         [](std::size_t edges, const Step& step) { return edges + step.after.size(); });
}

class SchedulerTests : public ::testing::TestWithParam<Variant> {};

TEST_P(SchedulerTests, AreRightOnEverySide) {
  constexpr std::size_t threads = 2;
  TaskSystem tasks({.variant = GetParam(), .threads = threads});
  Context context{tasks};
  const Registry registry = scheduler_tests();
  EXPECT_EQ(registry.tests.size(), 2 * 11 + 4);
  for (const workloads::Test& test : registry.tests) {
    SCOPED_TRACE(test.name);
    testing::expect_every_side_right(*test.cpu.make(testing::quick_case(test.cpu, threads), context), context);
  }
}

INSTANTIATE_TEST_SUITE_P(Variants, SchedulerTests, ::testing::ValuesIn(testing::all_variants),
                         [](const auto& row) { return std::string(to_string(row.param)); });

TEST(SchedulerReferences, IncludeAFlowGraphWhereLaunchesCanOverlap) {
  TaskSystem tasks({.variant = Variant::serial});
  Context context{tasks};
  Registry registry = scheduler_tests();
  const auto names = [&](const char* test, Variant variant) {
    const Path& path = registry.test(test).cpu;
    const auto benchmark = path.make(testing::quick_case(path, 2), context);
    std::vector<std::string> all;
    for (const Reference& reference : benchmark->references(variant)) all.push_back(reference.name);
    return all;
  };
  EXPECT_THAT(names("super_light", Variant::serial), ElementsAre("plain loop"));
  EXPECT_THAT(names("super_light", Variant::spawn), ElementsAre(HasSubstr("fork-join")));
  EXPECT_THAT(names("super_light_async", Variant::sleep), ElementsAre(HasSubstr("oneTBB"), HasSubstr("affinity")));
  EXPECT_THAT(names("recursive_fibonacci_async", Variant::sleep),
              ElementsAre(HasSubstr("oneTBB"), HasSubstr("affinity"), HasSubstr("flow graph")));
}

TEST(SchedulerChecks, NoticeOneLostTask) {
  for (const Definition& definition : definitions()) {
    const auto program = definition.make(definition.quick);
    program->poison();
    const auto steps = program->steps();
    for (std::size_t i = 0; i < steps.size(); ++i) run_tasks(steps[i], i == steps.size() / 2 ? 1 : 0);
    EXPECT_TRUE(program->check()) << definition.name;
  }
}

TEST(SchedulerChecks, NoticeALaunchThatReadsTooEarly) {
  for (const auto make : {ping_pong_copy, ping_pong_equal, ping_pong_unequal, math_fan_in, math_reduction_tree}) {
    const auto program = make({.launches = 4, .work = 128});
    const std::size_t last = program->steps().size() - 1;
    run_with_overtaking(*program, last, program->steps()[last].after.back());
    EXPECT_TRUE(program->check()) << program->steps()[last].name;
  }
}

TEST(StrictGraphs, NoticeEveryBrokenEdge) {
  for (const auto make : {strict_diamond, strict_random_graph}) {
    const auto program = make({.launches = 10, .work = 20});
    for (std::size_t to = 0; to < program->steps().size(); ++to) {
      for (const std::size_t from : program->steps()[to].after) {
        run_with_overtaking(*program, to, from);
        EXPECT_THAT(program->check().value_or(""), HasSubstr("launch " + std::to_string(to) + " started before"));
      }
    }
  }
}

TEST(StrictGraphs, NoticeATaskThatRanTwice) {
  const auto program = strict_diamond({.launches = 4, .work = 4});
  for (const Step& step : program->steps()) run_tasks(step);
  ASSERT_FALSE(program->check());
  program->steps().back().body(0);
  EXPECT_THAT(program->check().value_or(""), HasSubstr("once"));
}

TEST(SchedulerPrograms, HaveTheStatedShapes) {
  EXPECT_EQ(edges_of(*strict_random_graph({.launches = 1000, .work = 20000})), 20000);
  EXPECT_EQ(edges_of(*math_chain({.launches = 32, .work = 16})), 31);
  EXPECT_EQ(edges_of(*math_independent({.launches = 32, .work = 16})), 0);
  EXPECT_EQ(math_fan_in({.launches = 32, .work = 64})->steps().back().after.size(), 32);
  EXPECT_EQ(math_reduction_tree({.launches = 32, .work = 64})->steps().size(), 32 + 31);
}

}  // namespace
}  // namespace weft::workloads::scheduler
