// A GPU's news while tasks fill every CPU, on the stand-in device.

#include "runtime/stand_in_gpu.hpp"

#include "platform/cpu_limit.hpp"
#include "runtime/fixture.hpp"

#include <thread>

namespace weft::testing {
namespace {

thread_local bool has_run_load = false;

/// Every CPU runs one task after another, until the test ends. Under `spawn` they would seldom all be busy.
class BusyCpus : public ::testing::TestWithParam<Variant> {
 protected:
  BusyCpus() {
    gpu.before_queries([this] {
      if (!has_run_load) return;
      ++workers_queries;
      if (faults_for_a_worker) gpu.fault();
    });
    for (std::size_t worker = 0; worker < 2 * workers; ++worker) load();
  }
  ~BusyCpus() override {
    is_over = true;
    tasks.sync();
  }

  void load() {
    tasks.launch(1, [this](std::size_t) {
      has_run_load = !is_over;
      std::this_thread::sleep_for(std::chrono::microseconds(100));
      if (is_stuck) {
        ++stuck;
        await([&] { return is_over.load(); });
      }
      if (!is_over) load();
    });
  }

  /// Goes from the device to the host and back, until workers have often polled in the watcher's place.
  void count_until_workers_poll() {
    int sum = 0;
    int rounds = 0;
    for (; workers_queries < 50; ++rounds) {
      const Launch added = gpu.kernel([&] { sum += 2; }, {.priority = Priority::high});
      const Launch last = tasks.launch(1, [&](std::size_t) { ++sum; }, {.after = {added}, .priority = Priority::high});
      await([&] { return last.status() == Status::done; });
    }
    EXPECT_EQ(sum, 3 * rounds);
  }

  const std::size_t workers = detail::usable_cpus();
  std::atomic<bool> is_over{false};
  std::atomic<bool> is_stuck{false};
  std::atomic<bool> faults_for_a_worker{false};
  std::atomic<std::size_t> stuck{0};
  std::atomic<int> workers_queries{0};
  TaskSystem tasks{{.variant = GetParam(), .threads = workers + 1}};
  StandInGpu gpu{tasks};
};
INSTANTIATE_TEST_SUITE_P(Pools, BusyCpus, ::testing::Values(Variant::spin, Variant::sleep),
                         [](const auto& pool) { return std::string(to_string(pool.param)); });

TEST_P(BusyCpus, PollBetweenTheirTasks) { count_until_workers_poll(); }

TEST_P(BusyCpus, StillHearOfTheDeviceOnceNoTaskEnds) {
  // Its closure has no destructor, so it can end with no thread free.
  const StandInGpu::Step step = [&](std::size_t, StandInGpu::Stream stream) {
    StandInGpu::enqueue(stream, [&] { await([&] { return stuck == workers; }); });
  };
  const Launch slow = gpu.launch_step(step, 0, {.priority = Priority::high});
  count_until_workers_poll();
  is_stuck = true;
  await([&] { return slow.status() == Status::done; });
  EXPECT_EQ(stuck, workers);
}

TEST_P(BusyCpus, ReportAFaultThatAWorkerFinds) {
  faults_for_a_worker = true;
  Launch last;
  while (last.status() == Status::done) {
    last = gpu.kernel([] {}, {.priority = Priority::high});
    await([&] { return last.status() != Status::pending; });
  }
  EXPECT_THAT(thrown<StandInError>([&] { tasks.wait(last); }), ::testing::HasSubstr("faulted with these in flight"));
}

}  // namespace
}  // namespace weft::testing
