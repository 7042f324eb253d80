#include "interface/errors.hpp"
#include "kernels/saxpy/saxpy_case.hpp"
#include "saxpy/bench/host_arrays.hpp"
#include "support/command.hpp"
#include "support/every_side.hpp"
#include "support/scratch_folder.hpp"
#include "support/variants.hpp"

#include <weft/kernels/detail/textbook.hpp>
#include <weft/kernels/saxpy.hpp>
#include <weft/workloads/saxpy.hpp>

#include <cmath>

namespace weft::workloads::axpy {
namespace {

Case case_of(const char* algorithm, std::uint64_t size, const char* passes = "1") {
  Case wanted{.algorithm = algorithm, .size = size, .threads = 2};
  wanted.arguments.set("--passes", passes);
  return wanted;
}

std::unique_ptr<Benchmark> make_cpu_benchmark(const Case& wanted, Context& context) {
  return testing::maker_of("saxpy")(wanted, context);
}

class Saxpy : public ::testing::Test {
 protected:
  TaskSystem tasks{{.variant = Variant::sleep, .threads = 2}};
  Context context{tasks};
};

TEST(SaxpyAlgorithms, AreRightUnderEveryVariant) {
  for (const Variant variant : testing::all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 2});
    Context context{tasks};
    for (const char* algorithm : {"scalar", "ispc", "stream", "tiled"}) {
      for (const auto& [size, passes] : {std::pair{1UL, "1"}, {task_floats, "1"}, {3 * task_floats + 2051, "3"}}) {
        SCOPED_TRACE(std::string(algorithm) + " of " + std::to_string(size));
        testing::expect_every_side_right(*make_cpu_benchmark(case_of(algorithm, size, passes), context), context);
      }
    }
  }
}

TEST_F(Saxpy, TheCopyLeavesTheResultAlone) {
  for (const std::uint64_t size : {0, 1, 100'001}) {
    const auto benchmark = make_cpu_benchmark(case_of("stream", size), context);
    static_cast<void>(benchmark->run(context));
    static_cast<void>(benchmark->limits().at(0).run());
    EXPECT_FALSE(benchmark->check(context)) << size;
  }
}

TEST_F(Saxpy, TheCheckNoticesOneBit) {
  const Problem problem{.size = 2 * task_floats + 5};
  const Case wanted;
  Fixture fixture(wanted, context);
  const Operands all = host_arrays(fixture, problem);
  for (const std::size_t index : {std::size_t{0}, task_floats + 1500, all.size() - 1}) {
    kernels::saxpy_scalar(Problem::a, all.x, all.y, all.result);
    ASSERT_FALSE(check_on_host(tasks, problem, all));
    all.result[index] = std::nextafter(all.result[index], 10.0F);
    EXPECT_TRUE(
        check_on_host(tasks, problem, all).value_or("").starts_with("element " + std::to_string(index) + " is"));
  }
}

TEST_F(Saxpy, RefusesWhatItCannotDo) {
  EXPECT_THROW(static_cast<void>(make_cpu_benchmark(case_of("tiled", 10, "0"), context)), InputError);
  EXPECT_THROW(static_cast<void>(make_cpu_benchmark(case_of("fastest", 10), context)), InputError);
  EXPECT_THROW(static_cast<void>(make_cpu_benchmark(case_of("stream", ~0UL), context)), InputError);
  EXPECT_THROW(static_cast<void>(make_cpu_benchmark(case_of("stream", 1UL << 40), context)), Unavailable);
}

TEST_F(Saxpy, TakesItsPlaceInAUsersGraph) {
  for (const std::size_t size : {0UL, 5UL, 2 * task_floats + 1}) {
    testing::SaxpyCase one(size, 1, 2, 3, size == 5);
    const Event start = tasks.event();
    Launch done;
    one.call([&](auto... operands) { done = saxpy(tasks, operands..., {.after = {start}}); }, one.memory);
    EXPECT_EQ(done.status(), Status::pending);
    start.set();
    tasks.wait(done);
    EXPECT_TRUE(one.is_right());
  }
  std::vector<float> three(3);
  EXPECT_THROW(saxpy(tasks, 1, three, {}, three), std::invalid_argument);
  const std::span all(three);
  EXPECT_THROW(saxpy(tasks, 1, all.first(2), all.last(2), all.last(2)), std::invalid_argument);
  EXPECT_THROW(saxpy(tasks, 1, all.first(2), all.last(2), all.first(2)), std::invalid_argument);
}

TEST_F(Saxpy, TheCommandWritesItsResultOrLeavesTheEarlierOne) {
  const testing::ScratchFolder folder;
  const auto result = [&](const char* a, const char* x, const char* y) -> std::string {
    folder.write("x", x);
    folder.write("y", y);
    const std::string said = testing::run_command(
        "saxpy", context,
        {{"-a", a}, {"--x", folder.path("x")}, {"--y", folder.path("y")}, {"--output", folder.path("out")}});
    return said.empty() ? folder.read("out") : said;
  };
  EXPECT_EQ(result("2", "", ""), "");
  EXPECT_EQ(result("-1", "1 2\n", "1,inf\n"), "0\ninf\n");
  EXPECT_EQ(result("2", "1;2;0,25", "y\n10\n20\n30\n"), "12\n24\n30.5\n");
  EXPECT_TRUE(result("2", "1 2", "1 2 3").starts_with("refused: x and y must have one length"));
  EXPECT_TRUE(result("1e39", "1", "1").starts_with("refused: -a must be in the range of a float"));
  EXPECT_EQ(folder.read("out"), "12\n24\n30.5\n");
}

TEST(SaxpyInput, FollowsTheSeedAndSpreadsOverItsRange) {
  const Problem problem{.seed = 1};
  double sum = 0;
  double squares = 0;
  constexpr std::size_t count = 100'000;
  for (std::size_t i = 0; i < count; ++i) {
    ASSERT_LE(std::abs(problem.x(i)), 1);
    sum += problem.x(i);
    squares += problem.y(i) * problem.y(i);
  }
  EXPECT_NEAR(sum / count, 0, 0.01);
  EXPECT_NEAR(squares / count, 1.0 / 3, 0.01);
  EXPECT_NE(problem.x(0), Problem{.seed = 2}.x(0));
  EXPECT_EQ(Problem{.is_ones = true}.y(7), 1);
}

}  // namespace
}  // namespace weft::workloads::axpy
