// Only a call that makes work may throw std::bad_alloc, and then it has made none. Each test runs a program again and
// again, and refuses its first allocation, then its second, and so on: once that one alone, and once all from there on.

#include "diagnosis/tools.hpp"
#include "runtime/counted_resources.hpp"
#include "runtime/fixture.hpp"
#include "runtime/stand_in_gpu.hpp"

#include <weft/detail/as_one.hpp>

#include <deque>
#include <functional>

namespace weft::testing {
namespace {

/// Needs no memory of its own.
struct Thrown : std::exception {};

/// What the tasks of one call that makes work have done.
struct Made {
  bool is_made = false;
  int tasks = 0;
  std::atomic<int> calls{0};
  Launch launch;
};

class OutOfMemory : public SystemTest {
 protected:
  /// `program` gets a new TaskSystem, which it may destroy, and calls `refuse` where the refusals are to begin.
  void with_each_refused(const std::function<void(std::optional<TaskSystem>&)>& program) {
    destroy();
    Options quiet = options();
    quiet.log_level = LogLevel::off;
    quiet.stall_after = std::chrono::seconds(0);
    for (const bool all_after : {false, true}) {
      refuses_all_after = all_after;
      bool was_refused = true;
      for (allowed_ = 0; was_refused && !HasFailure(); ++allowed_) {
        if (allowed_ > 50) allowed_ += allowed_ / 2;  // `spawn` allocates for each of hundreds of threads.
        SCOPED_TRACE("allocation " + std::to_string(allowed_) + (all_after ? " and all after" : ""));
        std::optional<TaskSystem> system(quiet);
        program(system);
        system.reset();
        was_refused = allocations_allowed.exchange(PTRDIFF_MAX) < 0;
        for (const Made& made : made_) EXPECT_EQ(made.calls, made.is_made ? made.tasks : 0);
        made_.clear();
      }
      EXPECT_GT(allowed_, 1) << "nothing was refused";
    }
  }

  void refuse() const { allocations_allowed = allowed_; }

  /// Calls `make(task)`, which must then run `task` so many times, or throw and never run it.
  template <class Make>
  Launch try_to_make(int tasks, Make make) {
    is_spared = true;
    Made& made = made_.emplace_back();
    is_spared = false;
    made.tasks = tasks;
    try {
      made.launch = make([&made](auto...) { ++made.calls; });
      made.is_made = true;
    } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): `is_made` stays false.
    }
    return made.launch;
  }

  /// On a thread that has never called the TaskSystem.
  template <class Action>
  static void on_new_thread(const Action& action) {
    is_spared = true;
    std::jthread thread(std::cref(action));
    is_spared = false;
  }

 private:
  std::ptrdiff_t allowed_ = 0;
  std::deque<Made> made_;
};
WEFT_RUN_UNDER(OutOfMemory, all_variants, 2);

TEST_P(OutOfMemory, ALaunchIsMadeWholeOrNotAtAll) {
  const std::string long_name(200, 'n');
  with_each_refused([&](std::optional<TaskSystem>& system) {
    const Event gate = system->event();
    refuse();
    Launch last = gate;
    for (int i = 0; i < 3; ++i) {
      last = try_to_make(3, [&](auto task) {
        const auto large = [task, padding = std::array<char, 300>{}](std::size_t) { task(padding); };
        return system->launch(3, large, {.name = long_name, .after = {last, gate, gate, gate, gate, gate, gate}});
      });
    }
    try_to_make(500, [&](auto task) {
      system->run(500, task, {.name = long_name});
      return Launch();
    });
    try_to_make(128, [&](auto task) {
      static_cast<void>(system->reduce(blocks(128), 0, [&](Range) { return task(), 0; }, std::plus()));
      return Launch();
    });
    gate.set();
    system->wait(last);
    system->sync();
  });
}

TEST_P(OutOfMemory, LaunchesThatShareManyPredecessorsAreEachMadeWholeOrNotAtAll) {
  const std::string long_name(200, 'n');
  with_each_refused([&](std::optional<TaskSystem>& system) {
    const Event gate = system->event();
    const LaunchOptions shared{.name = long_name, .after = std::vector<Launch>(10, gate)};
    refuse();
    for (int i = 0; i < 5; ++i) try_to_make(1, [&](auto task) { return system->launch(1, task, shared); });
    gate.set();
    system->sync();
  });
}

// A build that throws has its members cancelled, so here a task runs once, or its flow says why not.
TEST_P(OutOfMemory, AFlowWithATimeoutRunsInOrderOrFails) {
  with_each_refused([&](std::optional<TaskSystem>& system) {
    const Event gate = system->event();
    std::array<int, 12> cells{};
    refuse();
    const auto add = [&](std::size_t first) {
      const std::span pair = std::span(cells).subspan(first, 2);
      system->launch(1, [pair](std::size_t) { pair[1] = pair[0] + 1; }, {.writes = {pair}});
    };
    const auto build = [&] {
      for (std::size_t i = 0; i + 1 < cells.size(); ++i)
        i % 4 == 0 ? static_cast<void>(system->group([&] { add(i); })) : add(i);
    };
    bool has_failed = false;
    try {
      const Launch flow = system->flow(build, {.after = {gate}, .timeout = std::chrono::hours(1)});
      gate.set();
      system->wait(flow);
    } catch (const std::exception&) {
      has_failed = true;
    }
    system.reset();
    is_spared = true;
    EXPECT_TRUE(has_failed || cells.back() == 11);
    is_spared = false;
  });
}

TEST_P(OutOfMemory, AnEventReleasesAllItsDependents) {
  with_each_refused([&](std::optional<TaskSystem>& system) {
    const Event gate = system->event();
    Dependencies all;
    for (int i = 0; i < 700; ++i) {
      all.push_back(try_to_make(1 + i % 2, [&](auto task) {
        return system->launch(1 + i % 2, task, {.after = {gate}, .priority = static_cast<Priority>(i % 7 % 3)});
      }));
    }
    const Launch half = system->launch(0, nothing, {.after = std::span(all.begin(), 350)});
    refuse();
    on_new_thread([&] { gate.set(); });
    on_new_thread([&] { system->wait(half); });
    on_new_thread([&] { system->sync(); });
    on_new_thread([&] { system.reset(); });
  });
}

// Slow loops are dealt out in slices, and under `spawn` no thread can be started for the others.
TEST_P(OutOfMemory, AWaitRunsEverySliceOfItsPrerequisites) {
  with_each_refused([&](std::optional<TaskSystem>& system) {
    const Event gate = system->event();
    Dependencies all;
    for (int i = 0; i < 8; ++i) {
      all.push_back(try_to_make(2, [&](auto task) {
        const auto slow = [task](std::size_t) {
          std::this_thread::sleep_for(std::chrono::microseconds(100));
          task();
        };
        return system->launch(2, slow, {.after = {gate}, .priority = Priority::high});
      }));
    }
    const Launch last = system->launch(0, nothing, {.after = all});
    refuse();
    gate.set();
    system->wait(last);
  });
}

// Nearly every path back from the last launch ends at an event that is not set yet.
TEST_P(OutOfMemory, AWaitFindsTheOneReadyPrerequisiteAmongManyThatAreBlocked) {
  with_each_refused([&](std::optional<TaskSystem>& system) {
    const Event gate = system->event();
    Launch last = gate;
    for (int i = 0; i < 60; ++i) {
      const Event go = system->event();
      last = system->launch(1, [go](std::size_t) { go.set(); }, {.after = {last}});
      last = try_to_make(1, [&](auto task) { return system->launch(1, task, {.after = {last, go}}); });
    }
    refuse();
    gate.set();
    system->wait(last);
  });
}

TEST_P(OutOfMemory, AWaitLeavesThePredecessorsOfATimedLaunchToOthers) {
  with_each_refused([&](std::optional<TaskSystem>& system) {
    const Event gate = system->event();
    Launch timed;
    std::atomic<int> run_by_the_wait{0};
    const auto outlast = [&, waiter = std::this_thread::get_id()](std::size_t) {
      if (std::this_thread::get_id() == waiter && timed.status() == Status::pending) ++run_by_the_wait;
      await([&] { return timed.status() != Status::pending; });
    };
    const Launch before = system->launch(8, outlast, {.after = {gate}});
    timed = system->launch(1, nothing, {.after = {before}, .timeout = std::chrono::milliseconds(5)});
    refuse();
    gate.set();
    bool has_timed_out = false;
    try {
      system->wait(timed);
    } catch (const TimedOut&) {
      has_timed_out = true;
    }
    system.reset();
    is_spared = true;
    EXPECT_TRUE(has_timed_out);
    EXPECT_EQ(run_by_the_wait, 0);
    is_spared = false;
  });
}

// The waited group is cancelled once the wait has been refused memory, and so while it looks into the cycle.
TEST_P(OutOfMemory, AWaitBehindACycleStillEndsWithItsGroup) {
  Launch outside;
  const Launch cycle = tasks().group([&](const Launch& self) {
    on_new_thread([&] { outside = tasks().launch(1, nothing, {.after = {self}}); });
    tasks().launch(1, nothing, {.after = {outside}});
  });
  const Launch behind = tasks().group([&] { tasks().launch(1, nothing, {.after = {outside}}); });
  refuses_all_after = true;
  std::jthread canceller([&] {
    await([] { return allocations_allowed < 0; });
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    tasks().cancel(behind);
  });
  allocations_allowed = 0;
  EXPECT_THROW(tasks().wait(behind), Cancelled);
  canceller.join();
  allocations_allowed = PTRDIFF_MAX;
  tasks().cancel(cycle);
  EXPECT_THROW(tasks().wait(outside), Cancelled);
}

TEST_P(OutOfMemory, FailuresStillArrive) {
  with_each_refused([&](std::optional<TaskSystem>& system) {
    const Event gate = system->event();
    const Event doomed = system->event();
    const Event never = system->event();
    const Launch throws = system->launch(2, [](std::size_t) { throw Thrown(); }, {.after = {gate}});
    const Launch cancelled = system->launch(1, nothing, {.after = {gate}});
    const Launch skipped = system->launch(1, nothing, {.after = {doomed}});
    refuse();
    system->cancel(cancelled);
    gate.set();
    doomed.fail(Thrown());
    const auto throws_as = [&]<class Error>(const Error* /*type*/, const auto& wait) {
      try {
        wait();
      } catch (const Error&) {
        return true;
      }
      return false;
    };
    const bool all_threw = throws_as(static_cast<Thrown*>(nullptr), [&] { system->wait(throws); }) &&
                           throws_as(static_cast<Cancelled*>(nullptr), [&] { system->wait(cancelled); }) &&
                           throws_as(static_cast<Thrown*>(nullptr), [&] { system->sync(); });
    system.reset();
    is_spared = true;
    EXPECT_TRUE(all_threw);
    EXPECT_EQ(skipped.status(), Status::skipped);
    EXPECT_EQ(never.status(), Status::failed);
    is_spared = false;
  });
}

TEST_P(OutOfMemory, AWaitInsideATaskStillFindsItsPrerequisites) {
  with_each_refused([&](std::optional<TaskSystem>& system) {
    const Launch outer = system->launch(1, [&](std::size_t) {
      const Launch first = system->launch(1, nothing);
      const Launch second = system->launch(1, nothing, {.after = {first}});
      const Launch third = system->launch(1, nothing, {.after = {first, second}});
      refuse();
      system->wait(third);
    });
    if (variant() != Variant::serial) await([&] { return outer.status() != Status::pending; });
    system->wait(outer);
  });
}

TEST_P(OutOfMemory, EverySyncThrowsForAFailedLaunchWhenTheSparesAreGone) {
  std::vector<Event> gates(20);
  std::vector<Launch> failing(gates.size());
  int threw = 0;
  refuses_all_after = true;
  for (std::size_t i = 0; i < gates.size(); ++i) {
    gates[i] = tasks().event();
    failing[i] = tasks().launch(1, [](std::size_t) { throw Thrown(); }, {.after = {gates[i]}});
    allocations_allowed = 0;
    gates[i].set();
    try {
      tasks().sync();
    } catch (const std::exception&) {
      ++threw;
    }
    allocations_allowed = PTRDIFF_MAX;
  }
  EXPECT_EQ(threw, gates.size());
  destroy();
  static_cast<void>(log_book.take());  // `spawn` could start no thread.
}

TEST_P(OutOfMemory, AReplayRunsAllItsLaunchesOrNone) {
  const std::string long_name(200, 'n');
  with_each_refused([&](std::optional<TaskSystem>& system) {
    StandInGpu gpu(*system);
    std::function<void()> count;
    const auto task = [&count](auto...) { count(); };
    // More than the pool has, the first time.
    const int length = detail::nodes_in_pool() < 3000 ? 3000 : 20;
    const Graph graph = system->record([&] {
      Launch last;
      for (int i = 0; i < length; ++i) {
        last =
            i == 5 || i == 9 ? gpu.launch([](void*) {}, {.after = {last}}) : system->launch(1, task, {.after = {last}});
      }
    });
    const Event gate = system->event();
    refuse();
    try_to_make(length - 2, [&](auto counted) {
      count = counted;
      return system->replay(graph, {.name = long_name, .after = {gate}});
    });
    // Enqueueing a GPU step needs memory too, and could fail a replay that was made.
    const bool was_refused = allocations_allowed.exchange(PTRDIFF_MAX) < 0;
    gate.set();
    system->sync();
    system.reset();
    if (was_refused) allocations_allowed = -1;
  });
}

// Enqueueing needs memory for streams and markers, so a launch that was made may still fail.
TEST_P(OutOfMemory, AChainOfGpuLaunchesRunsInOrderUpToOneThatFails) {
  with_each_refused([&](std::optional<TaskSystem>& system) {
    StandInGpu gpu(*system);
    std::size_t ran = 0;
    const StandInGpu::Step step = [&](std::size_t index, StandInGpu::Stream stream) {
      StandInGpu::enqueue(stream, [&ran, index] { EXPECT_EQ(ran++, index); });
      if (index < 5) std::this_thread::sleep_for(std::chrono::microseconds(200));  // So that trains begin.
    };
    const Event gate = system->event();
    refuse();
    Launch last = gate;
    std::size_t made = 0;
    for (int i = 0; i < 40; ++i) {
      try_to_make(0, [&](auto /*task*/) {
        last = gpu.launch_step(step, made, {.after = {last}});
        ++made;
        return Launch();
      });
    }
    gate.set();
    try {
      system->wait(last);
      EXPECT_EQ(ran, made);
    } catch (const std::bad_alloc&) {
      EXPECT_LT(ran, made);
    }
  });
}

// Another thread may be waiting for the check's lock as a call fails.
TEST_P(OutOfMemory, ADependencyCheckThatHasThrownLeavesItsMapAlone) {
  std::atomic<std::size_t> found{0};
  const auto check = detail::make_dependency_check(detail::core_of(tasks()), found);
  const std::array<std::byte, 64> memory{};
  refuses_all_after = true;
  allocations_allowed = 0;
  EXPECT_THROW(check->allocated(memory), std::bad_alloc);
  allocations_allowed = PTRDIFF_MAX;
  EXPECT_THROW(check->allocated(memory), std::bad_alloc);
}

TEST_P(OutOfMemory, ARecursionThatRunsOutOfFramesThrows) {
  with_each_refused([&](std::optional<TaskSystem>& system) {
    std::atomic<int> leaves{0};
    const auto descend = [&](const auto& self, int left) -> void {
      if (left != 0) system->join([&] { self(self, left - 1); }, [&] { ++leaves; });
    };
    refuse();
    try_to_make(1, [&](auto task) {
      descend(descend, 300);
      if (leaves == 300) task();
      return Launch();
    });
  });
}

}  // namespace
}  // namespace weft::testing
