// Which loop a thief takes from.

#include "execution/core.hpp"
#include "runtime/fixture.hpp"

#include <functional>

namespace weft::testing {
namespace {

struct Offer {
  int loops_around;
  std::size_t tasks;
};

void run_inside(TaskSystem& tasks, int loops, const std::function<void()>& body) {
  loops == 0 ? body() : tasks.run(1, [&](std::size_t) { run_inside(tasks, loops - 1, body); });
}

/// Has a thread stand in the first task of each loop, lets the only worker go, and returns which loop that robs first.
int first_robbed(const std::vector<Offer>& offers) {
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2});
  Errand errand(tasks);
  std::atomic<int> standing{0};
  std::atomic<int> robbed{-1};
  std::vector<std::jthread> owners;
  for (int owner = 0; owner < std::ssize(offers); ++owner) {
    owners.emplace_back([&, owner] {
      const auto task = [&](std::size_t index) {
        if (index == 0) {
          ++standing;
          await([&] { return robbed != -1; });
        } else if (robbed == -1) {
          robbed = owner;
        }
      };
      run_inside(tasks, offers[owner].loops_around, [&] { tasks.run(offers[owner].tasks, task); });
    });
    await([&] { return standing > owner; });
  }
  std::this_thread::sleep_for(std::chrono::milliseconds(1));  // A young loop is left alone.
  errand.end();
  owners.clear();
  return robbed;
}

TEST(Thieves, PreferTheOutermostLoop) {
  EXPECT_EQ(first_robbed({{0, 2}, {1, 9}, {2, 9}}), 0);
  EXPECT_EQ(first_robbed({{3, 9}, {1, 2}, {2, 9}}), 1);
  EXPECT_EQ(first_robbed({{4, 9}, {3, 9}, {2, 2}}), 2);
}

TEST(Thieves, PreferTheMostWorkLeftAtOneDepth) {
  EXPECT_EQ(first_robbed({{1, 9}, {1, 2}, {1, 5}}), 0);
  EXPECT_EQ(first_robbed({{1, 2}, {1, 9}, {1, 5}}), 1);
  EXPECT_EQ(first_robbed({{0, 5}, {0, 2}, {0, 9}}), 2);
}

TEST(Thieves, CompareOnlyWhenTheirTheftsAreFarApart) {
  using namespace std::chrono_literals;
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2});
  detail::Lane* own = &detail::Handles::core(tasks)->lane();
  detail::Lane* other = own->next;
  ASSERT_NE(other, own);
  detail::VictimChoice choice(*own);
  const auto plan = [&](std::chrono::nanoseconds now) {
    const auto look = choice.plan(now);
    return std::pair(look.first, look.to_compare);
  };
  EXPECT_EQ(plan(1s), std::pair(own, 16));
  choice.note(choice.plan(1s), other, own, false, 1s);
  EXPECT_EQ(plan(1s + 14us), std::pair(other, 1));
  EXPECT_EQ(plan(1s + 15us), std::pair(other, 16));
  EXPECT_EQ(plan(1s + 2ms), std::pair(own, 1));  // It is another thread's turn.
  choice.note(choice.plan(2s), own, other, true, 2s);
  EXPECT_EQ(plan(2s + 1us), std::pair(own, 16));  // In a dealt loop.
  EXPECT_EQ(plan(2s + 1ms), std::pair(own, 16));
  EXPECT_EQ(plan(2s + 2ms), std::pair(other, 1));
}

TEST(Thieves, HelpAnInnerLoopBesideAStreamOfLaunches) {
  constexpr std::size_t threads = 8;
  TaskSystem tasks({.variant = Variant::sleep, .threads = threads});
  std::atomic<bool> is_helped{false};
  std::atomic<std::size_t> launches{0};
  const std::function<void()> renew = [&] {
    ++launches;
    tasks.launch(16, [&](std::size_t index) {
      if (index == 0 && !is_helped) renew();
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    });
  };
  for (std::size_t stream = 0; stream < 4 * threads; ++stream) renew();
  await([&] { return launches > 20 * threads; });
  std::thread::id helper;
  const auto help = [&] {
    helper = std::this_thread::get_id();
    is_helped = true;
  };
  run_inside(tasks, 1, [&] { tasks.join([&] { await([&] { return is_helped.load(); }); }, help); });
  tasks.sync();
  EXPECT_NE(helper, std::this_thread::get_id());
}

TEST(Thieves, HelpAnInnerLoopWhileTheyWaitForAnOuterOne) {
  constexpr std::size_t threads = 14;
  TaskSystem tasks({.variant = Variant::sleep, .threads = threads});
  const std::thread::id caller = std::this_thread::get_id();
  std::atomic<std::size_t> begun{0};
  std::atomic<std::size_t> rounds{0};
  std::atomic<bool> is_inner_taken{false};
  std::atomic<bool> is_helped{false};
  tasks.run(threads, [&](std::size_t) {
    ++begun;
    await([&] { return begun == threads; });
    if (std::this_thread::get_id() == caller) return;
    if (is_inner_taken.exchange(true)) {
      for (; !is_helped; ++rounds)
        tasks.run(4, [](std::size_t) { std::this_thread::sleep_for(std::chrono::microseconds(500)); });
      return;
    }
    await([&] { return rounds > 2 * threads; });
    const std::size_t deadline = rounds + 500 * threads;
    run_inside(tasks, 1, [&] {
      tasks.join([&] { await([&] { return is_helped || rounds > deadline; }); }, [&] { is_helped = true; });
    });
    EXPECT_LE(rounds, deadline);
  });
}

/// The worker makes a join, and the caller steals a part that joins again. Only the worker is free for that one's
/// second.
class ThievesInAJoin : public ::testing::Test {
 protected:
  void stand(int reached) {
    step = reached;
    await([&] { return step > reached; });
  }

  /// Returns once the outer join has begun. `inner_first` must stand at step 2.
  Launch begin_joins(std::function<void()> inner_first) {
    const auto inner_second = [this] {
      innermost = std::this_thread::get_id();
      step = 3;
    };
    Launch launch = tasks.launch(1, [this, first = std::move(inner_first), inner_second](std::size_t) {
      joiner = std::this_thread::get_id();
      tasks.join([&] { stand(1); }, [&] { tasks.join(first, inner_second); });
    });
    await([&] { return step == 1; });
    return launch;
  }

  std::atomic<int> step{0};
  std::thread::id joiner;
  std::thread::id innermost;
  TaskSystem tasks{{.variant = Variant::sleep, .threads = 2}};
};

TEST_F(ThievesInAJoin, FindItsWorkUnderAnotherLoopsChunk) {
  const auto stand_in_chunk = [&](std::size_t index) {
    if (index == 0) stand(2);
  };
  tasks.wait(begin_joins([&] { tasks.wait(tasks.launch(2, stand_in_chunk)); }));
  EXPECT_EQ(innermost, joiner);
}

TEST_F(ThievesInAJoin, FindItsWorkAboveAnotherLoopsTasks) {
  const Launch launch = begin_joins([&] { stand(2); });
  // The wait steals the second part, while its own loop still has a task on offer.
  tasks.run(2, [&](std::size_t) { tasks.wait(launch); });
  EXPECT_EQ(innermost, joiner);
}

}  // namespace
}  // namespace weft::testing
