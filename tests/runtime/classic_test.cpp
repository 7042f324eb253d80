#include "runtime/fixture.hpp"

#include <weft/classic.hpp>

#include <memory>

namespace weft::testing {
namespace {

template <class System>
class Classic : public ::testing::Test {};
using ClassicSystems =
    ::testing::Types<classic::TaskSystemSerial, classic::TaskSystemParallelSpawn,
                     classic::TaskSystemParallelThreadPoolSpinning, classic::TaskSystemParallelThreadPoolSleeping>;
TYPED_TEST_SUITE(Classic, ClassicSystems, );

struct Rotate : classic::IRunnable {
  Rotate(const std::vector<int>& source, std::vector<int>& destination) : from(source), to(destination) {}
  void runTask(int task_id, int num_total_tasks) override { to[task_id] = from[(task_id + 1) % num_total_tasks] + 1; }

  const std::vector<int>& from;
  std::vector<int>& to;
};

TYPED_TEST(Classic, RunsChainsByTaskId) {
  const std::unique_ptr<classic::ITaskSystem> system = std::make_unique<TypeParam>(4);
  std::vector<int> a{0, 1000, 2000};
  std::vector<int> b(3);
  Rotate forth(a, b);
  Rotate back(b, a);
  system->run(&forth, 3);
  std::vector<classic::TaskID> last;
  for (int i = 0; i < 601; ++i) last = {system->runAsyncWithDeps(i % 2 == 0 ? &back : &forth, 3, last)};
  system->runAsyncWithDeps(&forth, 0, {0, last[0]});
  system->sync();
  EXPECT_THAT(a, ElementsAre(2602, 602, 1602));
  EXPECT_THAT(system->name(), ::testing::MatchesRegex("Serial|Parallel \\+ .*"));
}

TYPED_TEST(Classic, RefusesBadArguments) {
  TypeParam system(2);
  std::vector<int> values(1);
  Rotate runnable(values, values);
  EXPECT_THROW(system.run(&runnable, -1), std::invalid_argument);
  EXPECT_THROW(system.run(nullptr, 1), std::invalid_argument);
  EXPECT_THAT(thrown<std::invalid_argument>([&] { system.runAsyncWithDeps(&runnable, 1, {7}); }),
              HasSubstr("TaskID 7"));
  EXPECT_THROW(TypeParam(0), std::invalid_argument);
}

}  // namespace
}  // namespace weft::testing
