// Loops over indices, blocks and tiles, and reductions.

#include "execution/core.hpp"
#include "runtime/fixture.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <numeric>
#include <random>

namespace weft::testing {
namespace {

using namespace std::chrono_literals;

void work_for(std::chrono::nanoseconds time) {
  for (const auto end = std::chrono::steady_clock::now() + time; std::chrono::steady_clock::now() < end;) {
  }
}

class Loops : public SystemTest {};
WEFT_RUN_UNDER(Loops, all_variants, 1, 2, 8);

// Repeated, a loop is run alone, dealt and folded from either end, as its cost changes.
TEST_P(Loops, RunEachIndexOnceWhateverTheyCostLastTime) {
  std::mt19937 random(3);
  for (const std::size_t count : {2UL, 7UL, 33UL, 64UL, 5000UL, 70'001UL}) {
    std::vector<int> calls(count);
    int expected = 0;
    for (const auto cost : {0us, 8us, 100us, 0us}) {
      const std::size_t costly = random() % 2 == 0 ? 0 : count - 1;
      const auto call = [&](std::size_t i) {
        if (i == costly) work_for(cost);
        ++calls[i];
      };
      for (int round = 0; round < 7; ++round, expected += 2) {
        tasks().run(count, call);
        tasks().wait(tasks().launch(count, call));
      }
    }
    EXPECT_THAT(calls, Each(expected)) << count;
  }
}

TEST_P(Loops, NestInsideEachOther) {
  for (const std::size_t rows : {2, 3, 20}) {
    constexpr std::size_t columns = 3000;
    std::vector<int> calls(rows * columns);
    for (int round = 0; round < 8; ++round) {
      tasks().run(rows, [&](std::size_t y) {
        tasks().run(columns, [&](std::size_t x) {
          if (x == 0) work_for(10us);
          ++calls[y * columns + x];
        });
      });
    }
    EXPECT_THAT(calls, Each(8)) << rows;
  }
}

TEST_P(Loops, StopSoonAfterACheapTaskThrows) {
  std::atomic<std::size_t> calls{0};
  const auto task = [&](std::size_t) {
    if (calls.fetch_add(1, std::memory_order_relaxed) == 100'000) throw Boom();
  };
  EXPECT_THROW(tasks().run(SIZE_MAX, task), Boom);
  if (variant() == Variant::serial) {
    EXPECT_EQ(calls, 100'001);
  }
}

TEST_P(Loops, CutBlocksThatCoverEachIndexOnce) {
  for (const std::size_t count : {0UL, 1UL, 5UL, 1000UL, 100'003UL}) {
    for (const std::size_t grain : {0UL, 1UL, 7UL, 1000UL, SIZE_MAX}) {
      std::vector<int> calls(count);
      const auto call = [&](Range range) {
        EXPECT_GT(range.size(), 0);
        if (grain != 0) {
          EXPECT_TRUE(range.first % grain == 0 && range.size() == std::min(grain, count - range.first));
        }
        for (const std::size_t i : range) ++calls.at(i);
      };
      const auto cut = grain == 0 ? blocks(count) : blocks(count, grain);
      tasks().run(cut, call);
      tasks().wait(tasks().launch(cut, call));
      EXPECT_THAT(calls, Each(2)) << count << " by " << grain;
    }
  }
}

TEST_P(Loops, CutBlocksUpToTheLargestCount) {
  std::atomic<std::size_t> sum{0};
  const auto add = [&](Range range) { sum += range.size(); };
  for (const auto cut : {blocks(SIZE_MAX), blocks(SIZE_MAX, SIZE_MAX / 3 + 5)}) {
    sum = 0;
    tasks().run(cut, add);
    EXPECT_EQ(sum, SIZE_MAX);
    EXPECT_EQ(tasks().reduce(cut, 0UL, [](Range range) { return range.size(); }, std::plus()), SIZE_MAX);
  }
}

TEST_P(Loops, CutTilesThatCoverEachCellOnce) {
  for (const auto& [rows, columns] : {std::pair{0UL, 9UL}, {9, 0}, {1, 1}, {1, 3001}, {3001, 1}, {130, 1100}}) {
    std::vector<int> calls(rows * columns);
    const auto call = [&, width = columns](Range ys, Range xs) {
      EXPECT_GT(ys.size() * xs.size(), 0);
      for (const std::size_t y : ys) {
        for (const std::size_t x : xs) ++calls.at(y * width + x);
      }
    };
    tasks().run(tiles(rows, columns), call);
    tasks().wait(tasks().launch(tiles(rows, columns, 16, 50), [&](Range ys, Range xs) {
      EXPECT_TRUE(ys.first % 16 == 0 && ys.size() <= 16 && xs.first % 50 == 0 && xs.size() <= 50);
      call(ys, xs);
    }));
    EXPECT_THAT(calls, Each(2)) << rows << " by " << columns;
  }
}

TEST_P(Loops, RefuseSizesThatMakeNoSense) {
  EXPECT_THAT(thrown<std::invalid_argument>([] { static_cast<void>(blocks(5, 0)); }), HasSubstr("grain"));
  EXPECT_THAT(thrown<std::invalid_argument>([] { static_cast<void>(tiles(5, 5, 1, 0)); }), HasSubstr("width"));
  EXPECT_THAT(thrown<std::length_error>([&] { tasks().run(tiles(SIZE_MAX, 3, 1, 1), [](Range, Range) {}); }),
              HasSubstr("more tiles"));
}

TEST_P(Loops, OwnTheirBodyWhenLaunchedAndCanBeRecorded) {
  std::atomic<std::size_t> sum{0};
  const Graph graph = tasks().record([&] {
    const Launch first = tasks().launch(
        blocks(100), [&sum, one = std::make_unique<int>(1)](Range range) { sum += *one * range.size(); });
    tasks().launch(tiles(10, 20), [&](Range ys, Range xs) { sum += ys.size() * xs.size(); }, {.after = {first}});
  });
  tasks().replay(graph);
  tasks().wait(tasks().replay(graph));
  EXPECT_EQ(sum, 600);
  const auto reduce = [&] { static_cast<void>(tasks().reduce(blocks(1), 0, [](Range) { return 1; }, std::plus())); };
  EXPECT_THAT(thrown<std::logic_error>([&] { static_cast<void>(tasks().record(reduce)); }), HasSubstr("recorded"));
}

TEST_P(Loops, TakeASpanOfPredecessors) {
  std::array<Event, 6> gates;
  for (Event& gate : gates) gate = tasks().event();
  const std::vector<Launch> handles(gates.begin(), gates.end());
  const Launch few = tasks().launch(0, nothing, {.after = std::span(handles).first(2)});
  const Launch many = tasks().launch(0, nothing, {.after = std::span(gates)});
  for (const Event& gate : std::span(gates).first(5)) gate.set();
  EXPECT_EQ(few.status(), Status::done);
  EXPECT_EQ(many.status(), Status::pending);
  gates.back().set();
  EXPECT_EQ(many.status(), Status::done);
}

TEST_P(Loops, ReduceInIndexOrder) {
  const auto letters = [](Range range) {
    std::string text;
    for (const std::size_t i : range) text += static_cast<char>('a' + i % 26);
    return text;
  };
  for (const std::size_t count : {0, 1, 100, 20'000}) {
    const std::string expected = ">" + letters({0, count});
    EXPECT_EQ(tasks().reduce(blocks(count), std::string(">"), letters, std::plus()), expected);
    EXPECT_EQ(tasks().reduce(blocks(count, 3), std::string(">"), letters, std::plus()), expected);
  }
}

TEST_P(Loops, ReduceValuesThatOnlyMoveAndPassOnAFailure) {
  const auto size = [](Range range) { return std::make_unique<std::size_t>(range.size()); };
  const auto add = [](std::unique_ptr<std::size_t> sum, std::unique_ptr<std::size_t> more) {
    *sum += *more;
    return sum;
  };
  EXPECT_EQ(*tasks().reduce(blocks(999), std::make_unique<std::size_t>(1), size, add), 1000);
  const auto fail = [](Range range) { return range.first == 0 ? throw Boom() : 1; };
  EXPECT_THROW(static_cast<void>(tasks().reduce(blocks(999), 0, fail, std::plus())), Boom);
}

TEST_P(Loops, ReducePlainValuesThatHaveNoDefault) {
  struct Length {
    explicit Length(std::size_t its_value) : value(its_value) {}
    std::size_t value;
  };
  const auto size = [](Range range) { return Length(range.size()); };
  const auto add = [](Length sum, Length more) { return Length(sum.value + more.value); };
  for (const std::size_t count : {0, 1, 999, 3'000'000}) {
    EXPECT_EQ(tasks().reduce(blocks(count), Length(1), size, add).value, count + 1);
  }
}

TEST_P(Loops, ReduceFloatsToTheBitsThatOneThreadGives) {
  std::mt19937 random(5);
  std::vector<float> values(300'007);
  for (float& value : values) {
    const auto exponent = static_cast<int>(random() % 20);
    value = std::ldexp(static_cast<float>(random() % 2001) - 1000, exponent);
  }
  const auto part = [&](Range range) {
    return std::accumulate(&values[range.first], &values[range.last - 1] + 1, 0.0F);
  };
  TaskSystem alone({.variant = Variant::serial, .threads = 1});
  for (const auto cut : {blocks(values.size()), blocks(values.size(), 10), blocks(777)}) {
    const auto expected = std::bit_cast<std::uint32_t>(alone.reduce(cut, 0.0F, part, std::plus()));
    for (int round = 0; round < 5; ++round) {
      EXPECT_EQ(std::bit_cast<std::uint32_t>(tasks().reduce(cut, 0.0F, part, std::plus())), expected);
    }
  }
  EXPECT_NE(alone.reduce(blocks(values.size()), 0.0F, part, std::plus()), part({0, values.size()}))
      << "these values would sum alike in any order";
}

class SharedLoops : public SystemTest {};
WEFT_RUN_UNDER(SharedLoops, threaded_variants, 2, 8);

TEST_P(SharedLoops, AreStolenFromThoughTheSameLoopWasTrivialBefore) {
  std::atomic<std::size_t> arrived{0};
  bool must_meet = false;
  for (int round = 0; round <= 300; ++round) {
    must_meet = round == 300;
    tasks().run(threads(), [&](std::size_t) {
      if (!must_meet) return;
      ++arrived;
      await([&] { return arrived == threads(); });
    });
  }
  EXPECT_EQ(arrived, threads());
}

TEST_P(SharedLoops, RunSlowTasksOneByOneThoughTheSameLoopWasTrivialBefore) {
  std::atomic<bool> has_third_begun{false};
  bool is_slow = false;
  for (int round = 0; round <= 300; ++round) {
    is_slow = round == 300;
    tasks().run(20 * threads(), [&](std::size_t i) {
      if (!is_slow) return;
      work_for(20us);
      if (i == 1) await([&] { return has_third_begun.load(); });
      if (i == 2) has_third_begun = true;
    });
  }
  EXPECT_TRUE(has_third_begun);
}

TEST_P(SharedLoops, LeaveNoSliceWithAThreadThatIsAway) {
  std::vector<int> calls(400);
  const auto run_long_loops = [&] {
    for (int round = 0; round < 10; ++round) {
      tasks().run(calls.size(), [&](std::size_t i) {
        work_for(300ns);
        ++calls[i];
      });
    }
  };
  run_long_loops();
  const Errand errand(tasks());
  run_long_loops();
  EXPECT_THAT(calls, Each(20));
}

/// The only worker is away. So each wait claims its launch, and nobody takes the entry out of the queue.
class AwaitedLaunches : public SystemTest {
 protected:
  void launch_and_wait(int rounds, std::size_t count, const auto& body) {
    const Errand errand(tasks());
    for (int round = 0; round < rounds; ++round) tasks().wait(tasks().launch(count, body));
  }

  [[nodiscard]] const detail::Loop& own_loop() { return detail::Handles::core(tasks())->lane().frames.top().loop; }
};
WEFT_RUN_UNDER(AwaitedLaunches, pool_variants, 2);

TEST_P(AwaitedLaunches, AreDealtOnceTheyHaveProvedLong) {
  std::vector<bool> were_dealt;
  launch_and_wait(4, 8, [&](std::size_t i) {
    work_for(detail::tuning::worth_folding);
    if (i == 0) were_dealt.push_back(own_loop().deal != nullptr);
  });
  EXPECT_THAT(were_dealt, ElementsAre(false, false, true, true));
}

TEST_P(AwaitedLaunches, KeepFineBatchesWhileAnySliceIsLong) {
  constexpr std::size_t count = 1024;
  std::vector<int> batches;
  launch_and_wait(12, count, [&](std::size_t i) {
    if (i != count * 5 / 8) return;  // Not the first thread's, whether the loop is folded or not.
    work_for(detail::tuning::worth_folding);
    batches.push_back(own_loop().fewest_batches);
  });
  EXPECT_THAT(batches, AllOf(::testing::SizeIs(12), Each(detail::tuning::fine_batches)));
}

}  // namespace
}  // namespace weft::testing
