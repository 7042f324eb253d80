#include "runtime/fixture.hpp"
#include "runtime/random_regions.hpp"
#include "runtime/stand_in_gpu.hpp"

#include <numeric>

namespace weft::testing {
namespace {

class Flows : public SystemTest {};
WEFT_RUN_UNDER(Flows, all_variants, 4);

/// Mixes what it reads into what it writes, so that any two that conflict give another result in the other order.
struct Step {
  void operator()(std::vector<std::uint64_t>& memory) const {
    std::uint64_t mix = salt;
    for (const std::size_t index : reads.cells) mix = mix * 31 + memory[index];
    for (const std::size_t index : writes.cells) memory[index] = memory[index] * 17 + mix;
  }

  RandomRegions reads;
  RandomRegions writes;
  std::uint64_t salt;
};

void run_random_program(TaskSystem& tasks, StandInGpu& gpu, std::size_t seed) {
  std::mt19937_64 random(seed);
  std::vector<std::uint64_t> memory(512);
  std::iota(memory.begin(), memory.end(), 1);
  std::vector<std::uint64_t> in_order = memory;
  const Event gate = tasks.event();
  if (seed % 2 == 0) gate.set();
  const std::function<void(std::size_t)> add = [&](std::size_t count) {
    for (; count != 0; --count) {
      const std::size_t kind = random() % 24;
      if (kind == 0 || kind == 1) {
        kind == 0 ? tasks.group([&] { add(count / 8); }) : tasks.flow([&] { add(count / 8); });
        continue;
      }
      const Step step{{memory, 3, random}, {memory, seed % 3 == 0 && count % 60 > 5 ? 0U : 2U, random}, random()};
      step(in_order);
      const LaunchOptions options{.reads = step.reads.regions, .writes = step.writes.regions};
      const auto task = [step, &memory](std::size_t) { step(memory); };
      if (kind == 2 && seed % 2 == 0) {
        tasks.run(1, task, options);
      } else if (kind == 3) {
        tasks.replay(tasks.record([&] { tasks.launch(1, task, options); }));
      } else if (kind < 9) {
        gpu.kernel([task] { task(0); }, options);
      } else {
        tasks.launch(1, task, options);
      }
    }
  };
  const Launch flow = tasks.flow([&] { add(150); }, {.after = {gate}});
  gate.set();
  tasks.wait(flow);
  EXPECT_EQ(memory, in_order) << "seed " << seed;
}

TEST_P(Flows, GiveTheResultOfRunningInOrder) {
  StandInGpu gpu(tasks());
  for (std::size_t seed = 0; seed < (sanitized ? 6 : 30); ++seed) run_random_program(tasks(), gpu, seed);
}

TEST_P(Flows, LeaveTheDependencyCheckNothingToFind) {
  Options checked = options();
  checked.check_deps = true;
  TaskSystem system(checked);
  StandInGpu gpu(system);
  for (std::size_t seed = 0; seed < 6; ++seed) run_random_program(system, gpu, seed);
  EXPECT_EQ(system.missing_edges(), 0);
}

// A launch with no tasks ends as soon as it may, so its status says whether it is behind the event.
TEST_P(Flows, OrderExactlyTheLaunchesThatConflict) {
  const std::vector<std::uint64_t> memory(2048);
  for (std::size_t seed = 0; seed < scaled(200); ++seed) {
    std::mt19937_64 random(seed);
    const Event gate = tasks().event();
    std::vector<char> is_read(memory.size());
    std::vector<char> is_written(memory.size());
    const auto any = [](const std::vector<char>& marks, const RandomRegions& of) {
      return std::ranges::any_of(of.cells, [&](std::size_t index) { return marks[index] != 0; });
    };
    const Launch flow = tasks().flow([&] {
      for (std::size_t step = 0; step < 60; ++step) {
        const RandomRegions reads(memory, 1, random);
        const RandomRegions writes(memory, 1, random);
        const bool is_gated = step % 20 == 0;
        const Launch launch = tasks().launch(
            0, nothing,
            {.after = {is_gated ? Launch(gate) : Launch()}, .reads = reads.regions, .writes = writes.regions});
        const bool is_behind = is_gated || any(is_written, reads) || any(is_written, writes) || any(is_read, writes);
        ASSERT_EQ(launch.status(), is_behind ? Status::pending : Status::done) << "seed " << seed << ", step " << step;
        if (!is_behind) continue;
        for (const std::size_t index : reads.cells) is_read[index] = 1;
        for (const std::size_t index : writes.cells) is_written[index] = 1;
      }
    });
    gate.set();
    EXPECT_EQ(flow.status(), Status::done);
  }
}

TEST_P(Flows, SkipWhatUsesTheDataOfAFailureHoweverLateItComes) {
  int bad = 0;
  int good = 0;
  Launch reader;
  const Launch flow = tasks().flow([&] {
    const Launch writer = tasks().launch(1, explode, {.writes = {Region::of(bad)}});
    tasks().launch(1, [&](std::size_t) { good = 1; }, {.writes = {Region::of(good)}});
    if (variant() != Variant::serial) await([&] { return writer.status() != Status::pending; });
    reader = tasks().launch(1, nothing, {.reads = {Region::of(bad)}});
  });
  EXPECT_THROW(tasks().wait(flow), Boom);
  EXPECT_EQ(reader.status(), Status::skipped);
  EXPECT_EQ(good, 1);
}

TEST_P(Flows, KeepOldEdgesAndFailuresWhileTheyForgetWhatLaterLaunchesReplaced) {
  std::array<int, 6> cells{};
  const auto cell = [&](std::size_t index) { return Region::of(cells.at(index)); };
  const Region tile = Region::strided(std::span(&cells[3], 1), 2, 2);
  const Event late = tasks().event();
  const Event failed = tasks().event();
  failed.fail(Boom());
  std::vector<Launch> held;
  std::vector<Launch> skipped;
  const std::size_t before = detail::nodes_in_use();
  const Launch flow = tasks().flow([&] {
    tasks().launch(0, nothing, {.after = {late}, .reads = {cell(0)}, .writes = {cell(1), tile}});
    tasks().launch(0, nothing, {.after = {failed}, .writes = {cell(2), cell(4)}});
    int spare = 0;
    for (int i = 0; i < 20'000; ++i) {
      tasks().launch(0, nothing, {.writes = {i % 3 == 0 ? Region::of(spare) : cell(2)}});
    }
    EXPECT_LT(detail::nodes_in_use() - before, 1000);
    for (const std::size_t index : {0, 1, 5}) held.push_back(tasks().launch(0, nothing, {.writes = {cell(index)}}));
    for (const std::size_t index : {2, 4}) skipped.push_back(tasks().launch(0, nothing, {.reads = {cell(index)}}));
  });
  for (const Launch& launch : held) EXPECT_EQ(launch.status(), Status::pending);
  for (const Launch& launch : skipped) EXPECT_EQ(launch.status(), Status::skipped);
  late.set();
  EXPECT_THROW(tasks().wait(flow), Boom);
  for (const Launch& launch : held) EXPECT_EQ(launch.status(), Status::done);
}

TEST_P(Flows, HoldFewLaunchesOfALongChainThatIsSkippedOrObserved) {
  for (const bool is_observed : {false, true}) {
    Options chosen = options();
    chosen.check_deps = is_observed;
    TaskSystem system(chosen);
    const Event first = system.event();
    is_observed ? first.set() : first.fail(Boom());
    int cell = 0;
    const std::size_t before = detail::nodes_in_use();
    const Launch flow = system.flow([&] {
      system.launch(0, nothing, {.after = {first}, .writes = {Region::of(cell)}});
      for (int i = 0; i < 10'000; ++i) system.launch(0, nothing, {.writes = {Region::of(cell)}});
      EXPECT_LT(detail::nodes_in_use() - before, 300);
    });
    system.wait(system.ended(flow));
    EXPECT_EQ(flow.status(), is_observed ? Status::done : Status::failed);
  }
}

TEST_P(Flows, OrderThousandsOfLaunchesOfWhichAnyShareIsPending) {
  std::mt19937_64 random(1);
  for (const std::size_t gated : {0, 3, 40, 200}) {
    std::vector<std::uint64_t> memory(200, 1);
    std::vector<std::uint64_t> in_order = memory;
    const Event gate = tasks().event();
    const Launch flow = tasks().flow([&] {
      tasks().launch(0, nothing, {.after = {gate}, .writes = {std::span(memory).first(gated)}});
      for (std::uint64_t salt = 0; salt < 3000; ++salt) {
        const std::size_t to = random() % memory.size();
        const std::size_t from = to + random() % (memory.size() - to);
        const auto step = [=](std::vector<std::uint64_t>& cells) { cells[to] = cells[to] * 17 + cells[from] + salt; };
        step(in_order);
        tasks().launch(1, [step, &memory](std::size_t) { step(memory); },
                       {.reads = {Region::of(memory[from])}, .writes = {Region::of(memory[to])}});
      }
    });
    gate.set();
    tasks().wait(flow);
    EXPECT_EQ(memory, in_order) << gated << " cells behind the event";
  }
}

TEST_P(Flows, DoNotFailWithWhatAGroupInsideHasDealtWith) {
  int cell = 0;
  const Event never = tasks().event();
  tasks().wait(tasks().flow([&] {
    const Launch readers = tasks().group([&] {
      for (int i = 0; i < 100; ++i) tasks().launch(1, nothing, {.after = {never}, .reads = {Region::of(cell)}});
    });
    tasks().cancel(readers);
    tasks().ended(readers);
  }));
}

TEST_P(Flows, WaitForAnEventInsideAGroupThatWrites) {
  int cell = 0;
  Event written;
  Launch reader;
  tasks().flow([&] {
    tasks().group([&] { written = tasks().event({.writes = {Region::of(cell)}}); }, {.writes = {Region::of(cell)}});
    reader = tasks().launch(0, nothing, {.reads = {Region::of(cell)}});
  });
  EXPECT_EQ(reader.status(), Status::pending);
  written.set();
  EXPECT_EQ(reader.status(), Status::done);
}

TEST_P(Flows, AreTheOnlyPlaceWhereRegionsOrderAnything) {
  int cell = 0;
  const Event gate = tasks().event();
  const auto is_ordered = [&] {
    tasks().launch(0, nothing, {.after = {gate}, .writes = {Region::of(cell)}});
    return tasks().launch(0, nothing, {.writes = {Region::of(cell)}}).status() == Status::pending;
  };
  EXPECT_FALSE(is_ordered());
  tasks().group([&] { EXPECT_FALSE(is_ordered()); });
  tasks().flow([&] {
    EXPECT_TRUE(is_ordered());
    tasks().run(1, [&](std::size_t) { EXPECT_FALSE(is_ordered()); });
  });
  gate.set();
}

}  // namespace
}  // namespace weft::testing
