#include "atax/bench/benchmarks.hpp"
#include "atax/bench/openmp_loop.hpp"
#include "atax/bench/problem.hpp"
#include "atax/cpu_atax.hpp"
#include "support/command.hpp"
#include "support/every_side.hpp"
#include "support/instruction_sets.hpp"
#include "support/scratch_folder.hpp"
#include "support/variants.hpp"
#include "support/wait_unseen.hpp"
#include "workloads/atax/product.hpp"

#include <weft/workloads/atax.hpp>

namespace weft::workloads::atax_workload {
namespace {

using testing::Product;
using testing::Shapes;

class Atax : public ::testing::Test {
 protected:
  std::string run_on(const std::string& matrix, const std::string& vector, testing::Flags flags = {}) {
    folder.write("a.txt", matrix);
    folder.write("x.txt", vector);
    flags.insert(
        {{"--matrix", folder.path("a.txt")}, {"--vector", folder.path("x.txt")}, {"--output", folder.path("y")}});
    return testing::run_command("atax", context, flags);
  }

  TaskSystem tasks{{.variant = Variant::sleep, .threads = 3}};
  Context context{tasks};
  testing::ScratchFolder folder;
};

template <class T>
void expect_kernel_right() {
  for (const std::size_t rows : {0, 1, 3, 4, 7, 8, 13}) {
    for (const std::size_t columns : {1, 3, 16, 37, 4099}) {
      Product<T> product(rows, columns);
      for (const kernels::InstructionSet set : testing::instruction_sets()) {
        std::vector<double> sums(columns);
        kernels::add_atax<T>({product.a.data(), rows, columns}, product.x, sums, set);
        for (std::size_t j = 0; j < columns; ++j) product.y[j] = static_cast<T>(sums[j]);
        product.expect_right(std::string(to_string(set)));
      }
    }
  }
}

TEST(AtaxKernel, IsRightWithEveryInstructionSet) {
  expect_kernel_right<float>();
  expect_kernel_right<double>();
}

template <class T>
void expect_right_on(TaskSystem& tasks, const Shapes& shapes) {
  for (const auto& [rows, columns] : shapes) {
    Product<T> product(rows, columns);
    tasks.wait(atax(tasks, product.a, product.x, product.y));
    product.expect_right("tuned");
    if (product.a.size() > 100'000) continue;
    tasks.wait(CpuAtax<T>({product.a, product.x, product.y}, Method::atomic, 3).launch(tasks));
    product.expect_right("atomic");
  }
}

TEST_F(Atax, AgreesWithDoubleOnEveryShape) {
  const Shapes shapes{{0, 0},     {0, 5000}, {1, 1},      {1, 9},         {9, 1},        {37, 101},
                      {701, 333}, {2, 4097}, {29, 40001}, {1'000'000, 3}, {3, 1'000'000}};
  expect_right_on<float>(tasks, shapes);
  expect_right_on<double>(tasks, shapes);
}

TEST_F(Atax, ErrorDoesNotGrowWithLongSumsOfOneSign) {
  for (const auto& [rows, columns] : Shapes{{1'000'000, 3}, {3, 1'000'000}}) {
    const std::vector<float> a(rows * columns, 0.1F);
    const std::vector<float> x(columns, 0.7F);
    std::vector<float> y(columns);
    tasks.wait(atax(tasks, a, x, y));
    EXPECT_NEAR(y.back() / (0.1 * 0.1 * 0.7 * 3e6), 1, 1e-5) << rows;
  }
}

TEST(AtaxLaunches, WaitForTheirDependenciesUnderEveryVariant) {
  for (const Variant variant : testing::all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 2});
    for (const auto& [rows, columns] : Shapes{{400, 301}, {21, 33'000}}) {
      Product<float> product(rows, columns);
      std::vector<float> x(columns);
      const Event arrived = tasks.event();
      const Launch done = atax(tasks, product.a, x, product.y, {.after = {arrived}});
      EXPECT_EQ(done.status(), Status::pending);
      std::ranges::copy(product.x, x.begin());
      arrived.set();
      tasks.wait(done);
      product.expect_right(std::string(to_string(variant)));
    }
  }
}

TEST(AtaxLaunches, ShareOnlyTheCallersMemoryWithOtherCalls) {
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2, .log_level = LogLevel::off, .check_deps = true});
  std::vector products(4, Product<float>(400, 301));
  for (Product<float>& own : products) testing::wait_unseen(tasks, atax(tasks, own.a, own.x, own.y));
  EXPECT_EQ(tasks.missing_edges(), 0);
  tasks.wait(atax(tasks, products[0].a, products[0].x, products[0].y));
  EXPECT_GT(tasks.missing_edges(), 0);
}

TEST_F(Atax, RefusesArraysThatDoNotFit) {
  std::vector<float> a(6);
  std::vector<float> x(4);
  std::vector<float> y(4);
  const auto three = [](std::vector<float>& values) { return std::span(values).first(3); };
  EXPECT_THROW(atax(tasks, a, x, y), std::invalid_argument);
  EXPECT_THROW(atax(tasks, a, three(x), y), std::invalid_argument);
  EXPECT_THROW(atax(tasks, a, three(x), three(x)), std::invalid_argument);
  EXPECT_THROW(atax(tasks, a, three(x), three(a)), std::invalid_argument);
  EXPECT_THROW(atax(tasks, a, {}, std::span<float>()), std::invalid_argument);
}

TEST(AtaxRows, AreRightOnEverySide) {
  for (const Variant variant : testing::all_variants) {
    TaskSystem tasks({.variant = variant, .threads = 2});
    Context context{tasks};
    for (const Case& wanted : {
             Case{.algorithm = "tuned", .type = "float", .size = 301, .threads = 2},
             Case{.algorithm = "atomic", .size = 50, .fill = Fill::ones, .threads = 2},
             Case{.algorithm = "tuned",
                  .type = "double",
                  .size = 3,
                  .threads = 2,
                  .arguments = testing::arguments_of({{"--columns", "20k"}})},
             Case{.algorithm = "tuned", .threads = 2, .arguments = testing::arguments_of({{"--dataset", "small"}})},
         }) {
      testing::expect_every_side_right(*cpu_maker()(wanted, context), context);
    }
  }
}

TEST(AtaxRows, TheCheckNoticesATransposedMatrixAndASmallError) {
  const Problem problem{.rows = 40, .columns = 40};
  const Answer<float> answer(problem);
  const auto result = [&](bool transposes, float scale) {
    const auto a = [&](std::size_t i, std::size_t j) {
      return transposes ? problem.a<float>(j, i) : problem.a<float>(i, j);
    };
    std::vector<float> y(40);
    for (std::size_t i = 0; i < 40; ++i) {
      float dot = 0;
      for (std::size_t j = 0; j < 40; ++j) dot += a(i, j) * problem.x<float>(j);
      for (std::size_t j = 0; j < 40; ++j) y[j] += a(i, j) * dot * scale;
    }
    return y;
  };
  EXPECT_FALSE(answer.check(result(false, 1), Sums::bounded));
  EXPECT_TRUE(answer.check(result(true, 1), Sums::running));
  EXPECT_TRUE(answer.check(result(false, 1.00002F), Sums::bounded));
}

TEST(AtaxRows, ADatasetSetsTheSizeAndTheValues) {
  Registry registry = built_in_workloads();
  const auto size_for = [&](const testing::Flags& flags) {
    return registry.test("atax").implied_size(testing::arguments_of(flags));
  };
  EXPECT_EQ(size_for({{"--dataset", "extralarge"}}), 12000);
  EXPECT_EQ(size_for({}), std::nullopt);
  EXPECT_THROW(size_for({{"--dataset", "huge"}}), InputError);
  EXPECT_THROW(size_for({{"--dataset", "mini"}, {"--size", "5"}}), InputError);

  const Problem mini = problem_of({.arguments = testing::arguments_of({{"--dataset", "mini"}})});
  EXPECT_EQ(mini.a<double>(5, 2), 5.0 * 3 / 32);
  EXPECT_EQ(mini.x<double>(2), 2 * std::numbers::pi);
  EXPECT_THROW(static_cast<void>(problem_of({.size = 1UL << 32U})), InputError);
}

TEST_F(Atax, TheCommandMultipliesUsersFiles) {
  for (const char* algorithm : {"tuned", "atomic"}) {
    EXPECT_EQ(run_on("1,2,3\n4,5,6\n", "1 0 2\n", {{"--algorithm", algorithm}}), "");
    EXPECT_EQ(folder.take("y"), "71\n94\n117\n");
  }
  EXPECT_EQ(run_on("1\n2\n", "3\n", {{"--type", "float"}}), "");
  EXPECT_EQ(folder.read("y"), "15\n");
}

TEST_F(Atax, TheCommandNamesAMismatchAndKeepsTheOldOutput) {
  folder.write("y", "earlier");
  const std::string said = run_on("1 2 3\n4 5 6\n", "1 2\n");
  EXPECT_NE(said.find("a.txt is 2 x 3, so the vector needs 3 values"), std::string::npos) << said;
  EXPECT_TRUE(said.ends_with("x.txt has 2")) << said;
  EXPECT_EQ(folder.read("y"), "earlier");
  EXPECT_TRUE(run_on("1\n", "1\n", {{"--algorithm", "fast"}}).starts_with("refused: --algorithm"));
  EXPECT_TRUE(run_on("1\n", "1\n", {{"--compare", ""}}).starts_with("refused: --compare"));
  EXPECT_TRUE(testing::run_command("atax", context, {}).starts_with("refused: --matrix is required"));
}

TEST_F(Atax, TheComparisonHasEverySideWithItsTwoTimes) {
  const std::string table = testing::run_command("atax", context, {{"--compare", ""}, {"--up-to", "mini"}});
  ASSERT_NE(table.find("\nmini"), std::string::npos) << table;
  EXPECT_EQ(table.find("\nsmall"), std::string::npos);
  std::istringstream line(table.substr(table.find("\nmini")));
  std::array<std::string, 12> cells;
  for (std::string& cell : cells) line >> cell;
  EXPECT_EQ(cells[1], "32");
  for (const std::size_t cell : {2, 3, 6, 7, 8, 9}) EXPECT_GT(std::stod(cells[cell]), 0) << table;
  EXPECT_EQ(cells[5] != "-", openmp_loop(1) != nullptr) << table;
  EXPECT_EQ(cells[11], "-");
}

}  // namespace
}  // namespace weft::workloads::atax_workload
