// weft in someone else's process.

#include "execution/core.hpp"
#include "runtime/fixture.hpp"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <limits>
#include <set>

namespace weft::testing {
namespace {

class Guest : public SystemTest {
 protected:
  ~Guest() override { std::fesetenv(FE_DFL_ENV); }

  /// Runs `body` on one of weft's threads, or under `serial` on the caller's.
  static void on_a_worker(TaskSystem& system, const std::function<void()>& body) {
    const Launch launch = system.launch(1, [&](std::size_t) { body(); });
    if (variant() != Variant::serial) await([&] { return launch.status() != Status::pending; });
    system.wait(launch);
  }
};
WEFT_RUN_UNDER(Guest, all_variants, 1, 4);

TEST_P(Guest, WorkersAreNotLeftPinned) {
  cpu_set_t own{};
  cpu_set_t theirs{};
  sched_getaffinity(0, sizeof own, &own);
  on_a_worker(tasks(), [&] { sched_getaffinity(0, sizeof theirs, &theirs); });
  EXPECT_TRUE(CPU_EQUAL(&own, &theirs));
}

float third() {
  const volatile float one = 1;
  return one / 3;
}

TEST_P(Guest, TasksRoundAsTheirLauncherDid) {
  for (const int rounding : {FE_DOWNWARD, FE_UPWARD, FE_TONEAREST}) {
    const float expected = rounding == FE_DOWNWARD ? 0x1.555554p-2F : 0x1.555556p-2F;
    std::atomic<int> wrong{0};
    const auto check = [&](std::size_t) {
      std::this_thread::yield();
      if (third() != expected || std::fegetround() != rounding) ++wrong;
    };
    std::fesetround(rounding);
    tasks().run(200, [&](std::size_t i) { tasks().join([&] { check(i); }, [&] { tasks().launch(1, check); }); });
    const Launch launch = tasks().launch(200, check);
    std::fesetround(FE_TOWARDZERO);
    tasks().sync();
    EXPECT_EQ(wrong, 0);
    EXPECT_EQ(std::fegetround(), FE_TOWARDZERO);
  }
}

TEST_P(Guest, ATasksModeDoesNotLeak) {
  const auto meddle = [](std::size_t) { std::fesetround(FE_DOWNWARD); };
  std::atomic<int> wrong{0};
  const auto check = [&](std::size_t) { wrong += std::fegetround() != FE_TONEAREST ? 1 : 0; };
  tasks().run(64, meddle);
  check(0);
  tasks().wait(tasks().launch(64, check, {.after = {tasks().launch(64, meddle)}}));
  check(0);
  EXPECT_EQ(wrong, 0);
}

#ifdef __x86_64__
TEST_P(Guest, TasksFlushToZeroAsTheirLauncherDid) {
  __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8000);
  on_a_worker(tasks(), [] {
    const volatile float least = std::numeric_limits<float>::min();
    EXPECT_EQ(least / 2, 0.0F);
  });
}
#endif

std::size_t own_stack_size() {
  pthread_attr_t attributes;
  std::size_t size = 0;
  pthread_getattr_np(pthread_self(), &attributes);
  pthread_attr_getstacksize(&attributes, &size);
  pthread_attr_destroy(&attributes);
  return size;
}

TEST_P(Guest, WorkersHaveTheStackThatWasAskedFor) {
  Options asked = options();
  asked.stack_size = std::size_t{40} << 20;
  TaskSystem system(asked);
  EXPECT_EQ(system.options().stack_size, asked.stack_size);
  if (variant() != Variant::serial) on_a_worker(system, [&] { EXPECT_GE(own_stack_size(), asked.stack_size); });
}

TEST(StackSize, FollowsTheLimitAndTheEnvironment) {
  const auto mebibytes = [] { return TaskSystem({.threads = 1}).options().stack_size.value_or(0) >> 20; };
  rlimit usual{};
  getrlimit(RLIMIT_STACK, &usual);
  for (const auto& [limit, expected] :
       {std::pair<rlim_t, std::size_t>{1 << 20, 8}, {32 << 20, 32}, {RLIM_INFINITY, 256}}) {
    const rlimit changed{limit, usual.rlim_max};
    if (setrlimit(RLIMIT_STACK, &changed) != 0) continue;
    EXPECT_EQ(mebibytes(), expected);
  }
  setrlimit(RLIMIT_STACK, &usual);
  setenv("WEFT_STACK_SIZE", "12M", 1);
  EXPECT_EQ(mebibytes(), 12);
  for (const char* bad : {"12", "M", "12MiB", "-1M", "99999999999G"}) {
    setenv("WEFT_STACK_SIZE", bad, 1);
    EXPECT_THAT(thrown<std::invalid_argument>(mebibytes), HasSubstr("WEFT_STACK_SIZE")) << bad;
  }
  unsetenv("WEFT_STACK_SIZE");
}

/// Blocks SIGTERM on this thread, sends it to the process and takes it. Another thread that took it would end the test.
int take_own_sigterm(const std::function<void()>& meanwhile) {
  sigset_t term;
  sigemptyset(&term);
  sigaddset(&term, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &term, nullptr);
  meanwhile();
  kill(getpid(), SIGTERM);
  int taken = 0;
  sigwait(&term, &taken);
  pthread_sigmask(SIG_UNBLOCK, &term, nullptr);
  return taken;
}

void start_the_timer(TaskSystem& system) { system.run(8, nothing, {.timeout = std::chrono::seconds(100)}); }

TEST(Signals, PassByTheThreadsThatRunNoTasks) {
  if (sanitized) GTEST_SKIP() << "a sanitizer has a thread of its own";
  TaskSystem system({.variant = Variant::serial});
  start_the_timer(system);
  EXPECT_EQ(take_own_sigterm([] {}), SIGTERM);
}

TEST(Signals, BlockedBeforeTheSystemIsMadePassByItsWorkers) {
  if (sanitized) GTEST_SKIP() << "a sanitizer has a thread of its own";
  for (const Variant variant : threaded_variants) {
    std::optional<TaskSystem> system;
    EXPECT_EQ(take_own_sigterm([&] { start_the_timer(system.emplace(Options{.variant = variant})); }), SIGTERM);
  }
}

TEST_P(Guest, NothingIsKeptOfALibraryWhoseWorkHasEnded) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "this build keeps each thread's last exception";
#endif
  for (int round = 0; round < 20; ++round) {
    void* library = dlopen(WEFT_UNLOADED_LIBRARY, RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    EXPECT_EQ(reinterpret_cast<int (*)(TaskSystem&)>(dlsym(library, "fail_in_every_way"))(tasks()), 6);
    dlclose(library);
    ASSERT_EQ(dlopen(WEFT_UNLOADED_LIBRARY, RTLD_NOW | RTLD_NOLOAD), nullptr);
    const Event pending = tasks().event();
    tasks().launch(1, nothing, {.name = "later", .after = {pending}});
    EXPECT_THAT(tasks().report(), HasSubstr("later"));
    pending.set();
    tasks().sync();
  }
}

std::set<std::string> thread_names() {
  std::set<std::string> names;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string name;
    if (std::ifstream(thread.path() / "comm") >> name) names.insert(name);
  }
  return names;
}

TEST(Borrowing, RunsTasksOnTheHostsThreadsAndStartsNone) {
  TaskSystem system({.threads = 2, .stall_after = std::chrono::seconds(0), .executor = host_executor()});
  const Launch launch =
      system.launch(1, [](std::size_t) { EXPECT_THAT(thread_names(), Each(Not(::testing::StartsWith("weft-")))); });
  await([&] { return launch.status() == Status::done; });
}

TEST(Borrowing, AJobReturnsWhenThereIsNoWorkAndIsHarmlessLater) {
  std::vector<std::function<void()>> jobs;
  std::mutex mutex;
  const auto keep = [&](std::function<void()> job) {
    const std::scoped_lock lock(mutex);
    jobs.push_back(std::move(job));
  };
  {
    TaskSystem system({.threads = 2, .executor = keep});
    const Launch first = system.launch(1, nothing);
    ASSERT_EQ(jobs.size(), 1);
    std::thread(jobs.front()).join();
    EXPECT_EQ(first.status(), Status::done);
    system.wait(system.launch(1, nothing));
    ASSERT_EQ(jobs.size(), 2);
  }
  jobs.back()();
}

TEST(Borrowing, ASlowExecutorHidesNoLaterLaunch) {
  std::atomic<int> calls{0};
  std::atomic<bool> has_run{false};
  std::atomic<bool> first_job_is_over{false};
  const auto slow_at_first = [&](std::function<void()> job) {
    if (calls++ != 0) return host_executor()(std::move(job));
    std::jthread(job).join();
    first_job_is_over = true;
    await([&] { return has_run.load(); });
  };
  TaskSystem system({.threads = 64, .executor = slow_at_first});
  const std::jthread first([&] { system.launch(1, nothing); });
  await([&] { return first_job_is_over.load(); });
  const Launch later = system.launch(1, [&](std::size_t) { has_run = true; });
  await([&] { return later.status() == Status::done; });
  EXPECT_GE(calls, 2);
}

TEST(Borrowing, TheExecutorIsNotInUseOnceTheSystemHasGone) {
  std::atomic<int> inside{0};
  std::atomic<bool> has_run{false};
  const auto lingering = [&](const std::function<void()>& /*job*/) {
    ++inside;
    await([&] { return has_run.load(); });
    for (int i = 0; i < 1000; ++i) std::this_thread::yield();
    --inside;
  };
  std::jthread setter;
  {
    TaskSystem system({.threads = 2, .executor = lingering});
    const Event event = system.event();
    const Launch launch = system.launch(1, [&](std::size_t) { has_run = true; }, {.after = {event}});
    setter = std::jthread([event] { event.set(); });
    await([&] { return inside != 0; });
    system.wait(launch);
  }
  EXPECT_EQ(inside, 0);
}

using Job = std::function<void()>;

std::vector<std::function<void(Job)>> refusing_executors() {
  struct NoException {};
  return {[](const Job&) { throw Boom("no threads"); }, [](const Job&) { throw NoException(); },
          [](const Job& job) { job(); }};
}

/// Waits for an event that another launch sets, which the wait cannot know.
void wait_for_another_launch(TaskSystem& system) {
  const Event event = system.event();
  system.launch(1, [event](std::size_t) { event.set(); });
  system.wait(event);
}

TEST(Borrowing, AnExecutorThatRefusesOrCallsAtOnceLosesNoWork) {
  for (const auto& executor : refusing_executors()) {
    LogBook log;
    TaskSystem system({.threads = 4, .log_callback = log.callback(), .executor = executor});
    std::atomic<int> calls{0};
    const Launch launch = system.launch(10, [&](std::size_t) { ++calls; });
    EXPECT_EQ(calls, 0);
    system.wait(launch);
    EXPECT_EQ(calls, 10);
    EXPECT_THAT(log.take(), HasSubstr("the executor refused a job"));
  }
}

TEST(Borrowing, ASpareComesForALongWaitThoughEveryJobIsRefused) {
  for (const auto& executor : refusing_executors()) {
    LogBook log;
    Launch left_to_the_destructor;
    {
      TaskSystem system({.threads = 4, .log_callback = log.callback(), .executor = executor});
      wait_for_another_launch(system);
      left_to_the_destructor = system.launch(1, [&](std::size_t) { wait_for_another_launch(system); });
    }
    EXPECT_EQ(left_to_the_destructor.status(), Status::done);
  }
}

TEST(Borrowing, AJoinLendsItsPlaceWhenTheSpareThatStoleFromItWaits) {
  for (const auto& executor : refusing_executors()) {
    LogBook log;
    TaskSystem system({.threads = 4, .log_callback = log.callback(), .executor = executor});
    std::atomic<bool> is_stolen{false};
    std::atomic<bool> is_back{false};
    const auto left = [&] {
      this_task::blocking([&] { await([&] { return is_stolen.load(); }); });
      is_back = true;
    };
    const auto right = [&] {
      is_stolen = true;
      await([&] { return is_back.load(); });
      wait_for_another_launch(system);
      return 7;
    };
    EXPECT_EQ(std::get<1>(system.join(left, right)), 7);
  }
}

TEST(Borrowing, ASpareStandsInForALendersOnlyThread) {
  for (const std::size_t threads : {2, 3, 8}) {
    std::atomic<int> calls{0};
    const auto only_the_first = [&](Job job) {
      if (calls++ == 0) host_executor()(std::move(job));
    };
    TaskSystem system({.threads = threads, .executor = only_the_first});
    std::atomic<bool> is_blocked{false};
    std::atomic<bool> is_released{false};
    const auto block = [&] {
      is_blocked = true;
      await([&] { return is_released.load(); });
    };
    const Launch blocked = system.launch(1, [&](std::size_t) { this_task::blocking(block); });
    await([&] { return is_blocked.load(); });
    system.launch(1, [&](std::size_t) { is_released = true; });
    await([&] { return blocked.status() == Status::done; });
    EXPECT_TRUE(is_released);
  }
}

TEST(Borrowing, ALateJobAfterARefusalStillSetsItsEventBeforeTheSystemGoes) {
  std::atomic<bool> refuses{true};
  std::vector<std::jthread> threads;
  std::mutex mutex;
  const auto slow = [&](std::function<void()> job) {
    if (refuses) throw Boom("no threads");
    const std::scoped_lock lock(mutex);
    threads.emplace_back([job = std::move(job)] {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      job();
    });
  };
  LogBook log;
  Launch waiting;
  {
    TaskSystem system({.threads = 2, .log_callback = log.callback(), .executor = slow});
    waiting = system.launch(1, [&](std::size_t) {
      refuses = false;
      wait_for_another_launch(system);
    });
  }
  EXPECT_EQ(waiting.status(), Status::done);
}

/// All vacancies are filled at once, as for a dealt loop, by an executor that can be told to fail one call.
class BorrowingAll : public ::testing::Test {
 protected:
  static constexpr int workers = 15;

  /// Returns how many jobs the caller has offered.
  int call_all() {
    calls = 0;
    EXPECT_TRUE(lot.fill_vacancies(0));
    return calls;
  }

  /// Gives each job a thread, until none is left or running.
  void run_jobs() {
    std::vector<std::jthread> threads;
    std::size_t ended = 0;
    await([&] {
      const std::scoped_lock lock(mutex);
      for (Job& job : std::exchange(jobs, {})) {
        threads.emplace_back([&, job = std::move(job)] {
          job();
          const std::scoped_lock ending(mutex);
          ++ended;
        });
      }
      return ended == threads.size();
    });
  }

  int count_vacancies() {
    int count = 0;
    while (lot.fill_vacancies(0, 1)) ++count;
    run_jobs();
    return count;
  }

  void offer(const Job& job) {
    const bool fails = ++calls == failing_call;
    if (!fails || keeps) {
      const std::scoped_lock lock(mutex);
      jobs.push_back(job);
    }
    if (fails && calls_at_once) job();
    if (fails && throws) throw Boom("no threads");
  }

  std::mutex mutex;
  std::vector<Job> jobs;
  std::atomic<int> calls{0};
  int failing_call = 0;
  bool calls_at_once = false;
  bool throws = false;
  bool keeps = false;
  LogBook log;
  TaskSystem system{
      {.threads = workers + 1, .log_callback = log.callback(), .executor = [this](const Job& job) { offer(job); }}};
  detail::ParkingLot& lot = detail::Handles::core(system)->lot;
};

TEST_F(BorrowingAll, LeavesMostCallsToTheThreadsThatCome) {
  EXPECT_LT(call_all(), workers / 2);
  std::atomic<int> present{0};
  system.launch(workers, [&](std::size_t) {
    ++present;
    await([&] { return present == workers; });
  });
  run_jobs();
  EXPECT_EQ(present, workers);
  EXPECT_EQ(count_vacancies(), workers);
}

TEST_F(BorrowingAll, AJobThatFindsNoWorkOffersNoOther) {
  const int offered = call_all();
  run_jobs();
  EXPECT_EQ(calls, offered);
  EXPECT_EQ(count_vacancies(), workers);
}

TEST_F(BorrowingAll, LeavesNeitherMoreNorFewerVacanciesWhicheverCallFails) {
  for (const auto& way :
       {std::tuple{true, false, false}, {false, true, false}, {true, true, false}, {false, true, true}}) {
    std::tie(calls_at_once, throws, keeps) = way;
    for (int failing = 1; failing <= workers; ++failing) {
      failing_call = failing;
      call_all();
      const Launch launch = system.launch(4 * workers, [](std::size_t) { std::this_thread::yield(); });
      run_jobs();
      system.wait(launch);
      failing_call = 0;
      run_jobs();
      EXPECT_EQ(count_vacancies(), workers) << "after call " << failing;
    }
  }
  EXPECT_THAT(log.take(), HasSubstr("the executor refused a job"));
}

}  // namespace
}  // namespace weft::testing
