#include "platform/tuning.hpp"
#include "runtime/fixture.hpp"

#include <filesystem>
#include <fstream>
#include <latch>
#include <set>

namespace weft::testing {
namespace {

std::size_t spare_threads() {
  return std::ranges::count_if(std::filesystem::directory_iterator("/proc/self/task"), [](const auto& thread) {
    std::string name;
    std::ifstream(thread.path() / "comm") >> name;
    return name == "weft-spare";
  });
}

class Spares : public SystemTest {};
WEFT_RUN_UNDER(Spares, all_variants, 1, 2, 8);

TEST_P(Spares, RunWhatHeldTasksWaitForAndThenLeave) {
  std::atomic<int> returned{0};
  const auto ask = [&](std::size_t) {
    const Event answer = tasks().event();
    tasks().launch(1, [answer](std::size_t) { answer.set(); });
    tasks().wait(answer);
    ++returned;
  };
  tasks().run(64, ask);
  tasks().wait(tasks().launch(64, ask));
  EXPECT_EQ(returned, 128);
  await([] { return spare_threads() == 0; });
}

TEST_P(Spares, TakeThePlaceOfBlockingTasks) {
  constexpr int count = 20;
  std::latch all_in(count);
  for (int i = 0; i < count; ++i) {
    tasks().launch(1, [&](std::size_t) { this_task::blocking([&] { all_in.arrive_and_wait(); }); });
  }
  tasks().sync();
  EXPECT_EQ(this_task::blocking([] { return 3; }), 3);
  EXPECT_THROW(tasks().run(1, [](std::size_t) { this_task::blocking([] { throw Boom(); }); }), Boom);
}

TEST_P(Spares, AreNotStartedWhileNoWorkIsReady) {
  tasks().run(1, [&](std::size_t) {
    this_task::blocking([] {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
      EXPECT_EQ(spare_threads(), 0);
    });
  });
}

TEST_P(Spares, ServeAWaitInsideABlockingCall) {
  tasks().run(4, [&](std::size_t) {
    this_task::blocking([&] {
      const Event answer = tasks().event();
      tasks().launch(1, [answer](std::size_t) { answer.set(); });
      tasks().wait(answer);
      std::latch ran(1);
      const Launch other = tasks().launch(1, [&](std::size_t) { ran.count_down(); });
      this_task::blocking([&] { ran.wait(); });
      tasks().wait(other);
      EXPECT_EQ(answer.status(), Status::done);
    });
  });
}

TEST(SparesUnderSerial, RunTasksOneAtATime) {
  TaskSystem tasks({.variant = Variant::serial});
  int inside = 0;  // Plain, for ThreadSanitizer too.
  std::set<std::thread::id> threads;
  const auto work = [&] {
    EXPECT_EQ(++inside, 1);
    threads.insert(std::this_thread::get_id());
    std::this_thread::yield();
    --inside;
  };
  const Event last = tasks.event();
  for (int i = 0; i < 60; ++i) {
    tasks.launch(2, [&, i](std::size_t) {
      work();
      if (i % 3 == 0) tasks.wait(last);
      if (i % 3 == 1) this_task::blocking([] { std::this_thread::sleep_for(std::chrono::microseconds(200)); });
      if (i % 3 == 2)
        this_task::blocking([&] { tasks.join(work, [&] { tasks.run(3, [&](std::size_t) { work(); }); }); });
      work();
    });
  }
  tasks.launch(1, [last](std::size_t) { last.set(); });
  tasks.sync();
  EXPECT_GT(threads.size(), 1);
}

TEST(SparesAtTheirCap, AreNamedByTheStallReport) {
  TaskSystem tasks({.threads = 2, .stall_after = std::chrono::seconds(0)});
  const Event release = tasks.event();
  std::atomic<std::size_t> started{0};
  const auto ask = [&](std::size_t) {
    ++started;
    tasks.wait(release);
  };
  for (std::size_t i = 0; i < detail::tuning::most_spares + 10; ++i) tasks.launch(1, ask, {.name = "ask"});
  std::string report;
  await([&] {
    return started > detail::tuning::most_spares && (report = tasks.report()).find("their cap") != std::string::npos;
  });
  release.set();
  tasks.sync();
  EXPECT_THAT(report, AllOf(HasSubstr("all 256 spare threads"),
                            HasSubstr("ready, with no thread free: 9 launches\n    9 × launch 'ask'")));
}

}  // namespace
}  // namespace weft::testing
