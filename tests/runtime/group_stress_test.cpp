// Several threads build random trees of groups and flows, whose tasks add to them, block and wait, and which are
// cancelled and time out at random depths. stress_test.cpp says how to run more of them.

#include "platform/jitter.hpp"
#include "runtime/fixture.hpp"
#include "runtime/stand_in_gpu.hpp"

#include <memory>
#include <random>

namespace weft::testing {
namespace {

/// A group, and what is known of all that lies in it.
struct Tally {
  explicit Tally(std::shared_ptr<Tally> around) : outer(std::move(around)) {}

  template <class Visit>
  void up(Visit visit) {
    visit(*this);
    if (outer) outer->up(visit);
  }

  const std::shared_ptr<Tally> outer;
  std::atomic<int> closures{0};        ///< That are alive.
  std::atomic<int> owed{0};            ///< Tasks that were launched and have not run.
  std::atomic<bool> is_risky{false};   ///< Something in it may fail.
  std::atomic<bool> uses_data{false};  ///< So a failure in a flow around it may reach in.
};
using TallyPtr = std::shared_ptr<Tally>;

struct World {
  TaskSystem& tasks;
  StandInGpu& gpu;
  Event never;
};

class Tree {
 public:
  Tree(World& world, std::uint64_t seed) : world_(world), random_(seed) {}

  /// Returns a launch that checks the group once it has ended.
  Launch add_group(const TallyPtr& outer, int depth, bool is_at_risk, const Launch& after) {
    const auto tally = std::make_shared<Tally>(outer);
    const bool is_timed = one_in(8);
    const bool is_cancelled = one_in(8);
    const bool throws = one_in(30);
    const bool is_doomed = is_timed || throws;
    if (is_doomed || is_cancelled) take_risk(*tally);
    const bool may_fail = is_at_risk || is_doomed || is_cancelled;
    LaunchOptions options{.after = {after}};
    if (is_timed) options.timeout = std::chrono::microseconds(below(400));
    const auto build = [&](const Launch& self) {
      add_members(tally, depth, may_fail);
      // A wait for a large group takes another way.
      for (std::size_t left = one_in(12) ? detail::tuning::most_members_watched + 1 : 0; left != 0; --left) {
        world_.tasks.launch(1, nothing);
      }
      if (is_doomed && one_in(2)) world_.tasks.launch(1, [](std::size_t) { FAIL(); }, {.after = {world_.never}});
      if (is_cancelled) world_.tasks.launch(1, [&tasks = world_.tasks, self](std::size_t) { tasks.cancel(self); });
      if (throws) throw Boom();
    };
    const Launch group = one_in(3) ? world_.tasks.flow(build, options) : world_.tasks.group(build, options);
    const auto check = [group, tally, is_at_risk, after](std::size_t) {
      EXPECT_EQ(tally->closures, 0) << "a group ended before its members";
      EXPECT_EQ(group.error() == nullptr, group.status() == Status::done);
      bool is_exposed = false;
      tally->up([&](const Tally& one) { is_exposed = tally->uses_data && one.is_risky; });
      if (tally->is_risky || is_exposed || is_at_risk || after.status() != Status::done) return;
      EXPECT_EQ(group.status(), Status::done);
      EXPECT_EQ(tally->owed, 0);
    };
    return world_.tasks.launch(1, check, {.after = {world_.tasks.ended(group)}});
  }

 private:
  std::size_t below(std::size_t limit) { return random_() % limit; }
  bool one_in(std::size_t odds) { return below(odds) == 0; }
  static void take_risk(Tally& tally) {
    tally.up([](Tally& one) { one.is_risky = true; });
  }

  void add_members(const TallyPtr& tally, int depth, bool is_at_risk) {
    Launch last;
    for (std::size_t left = below(5); left != 0; --left) {
      const Launch after = one_in(2) ? last : Launch();
      last = depth != 0 && one_in(4) ? add_group(tally, depth - 1, is_at_risk, after)
                                     : add_launch(tally, depth, is_at_risk, after);
    }
  }

  Launch add_launch(const TallyPtr& tally, int depth, bool is_at_risk, const Launch& after) {
    const bool on_gpu = one_in(8);
    const int count = on_gpu || one_in(2) ? 1 : 5;
    tally->up([&](Tally& one) {
      ++one.closures;
      one.owed += count;
    });
    const std::shared_ptr<void> guard(nullptr, [tally](void*) { tally->up([](Tally& one) { --one.closures; }); });
    const auto task = [&world = world_, tally, guard, depth, is_at_risk, on_gpu, seed = random_()](std::size_t index) {
      if (index == 0 && !on_gpu) Tree(world, seed).act(tally, depth, is_at_risk);
      tally->up([](Tally& one) { --one.owed; });
    };
    LaunchOptions options{.after = {after}};
    if (one_in(4)) {
      tally->up([](Tally& one) { one.uses_data = true; });
      (one_in(2) ? options.reads : options.writes).push_back(Region::of(world_));
    }
    if (one_in(20)) {
      take_risk(*tally);
      options.timeout = std::chrono::microseconds(below(100));
    }
    // The device would keep a kernel's copy of the guard a little longer than its launch.
    const auto enqueue = [task](StandInGpu::Stream stream) {
      task(0);
      StandInGpu::enqueue(stream, [] {});
    };
    return on_gpu ? world_.gpu.launch(enqueue, options) : world_.tasks.launch(count, task, options);
  }

  void act(const TallyPtr& tally, int depth, bool is_at_risk) {
    TaskSystem& tasks = world_.tasks;
    const std::size_t how = below(depth != 0 ? 16 : 12);
    if (how == 0 && one_in(3)) {
      take_risk(*tally);
      throw Boom();
    }
    if (how == 1) tasks.join([&] { tasks.run(9, nothing); }, this_task::stop_requested);
    if (how == 2) this_task::blocking(std::this_thread::yield);
    if (how == 3) {
      const Event answer = tasks.event();
      tasks.launch(1, [answer](std::size_t) { answer.set(); });
      tasks.wait(answer);
    }
    if (how == 12 || how == 13) add_members(tally, depth - 1, is_at_risk);
    if (how >= 14) tasks.wait(add_group(tally, depth - 1, is_at_risk, {}));
  }

  World& world_;
  std::mt19937_64 random_;
};

class GroupStress : public SystemTest {};
WEFT_RUN_UNDER(GroupStress, all_variants, 1, 2, 8, 16);

TEST_P(GroupStress, KeepsTheContract) {
  constexpr std::size_t builders = 4;
  const std::size_t trees = from_environment("WEFT_STRESS_GRAPHS", sanitized ? 400 : 1200);
  const std::size_t seed = from_environment("WEFT_STRESS_SEED", 1);
  destroy();
  detail::set_jitter(true);
  for (const int spin_us : {0, 20}) {
    Options settings = options();
    settings.spin = std::chrono::microseconds(spin_us);
    settings.log_level = LogLevel::off;  // A group logs its failures after the first.
    TaskSystem system(settings);
    StandInGpu gpu(system);
    World world{system, gpu, system.event()};
    std::array<std::jthread, builders> running;
    for (std::size_t thread = 0; thread < builders; ++thread) {
      running.at(thread) = std::jthread([&, thread] {
        Tree tree(world, (seed * builders + thread) * 100 + spin_us);
        for (std::size_t left = trees / builders / 2; left != 0 && !HasFailure(); --left) {
          system.wait(tree.add_group(nullptr, 3, false, {}));
        }
      });
    }
  }
  detail::set_jitter(false);
}

}  // namespace
}  // namespace weft::testing
