// How a loop's slices, and their order, follow the times of its threads.

#include "execution/shares.hpp"

#include "execution/deal.hpp"
#include "execution/loop_history.hpp"
#include "runtime/fixture.hpp"

#include <random>

namespace weft::testing {
namespace {

using detail::Nanoseconds;
using detail::Shares;

/// A team whose times are computed, not measured.
class Team : public ::testing::Test {
 protected:
  static constexpr std::size_t threads = 16;
  static constexpr std::size_t count = 16'000;
  using Cost = std::function<double(std::size_t place, std::size_t index)>;

  [[nodiscard]] Range slice(std::size_t place, std::size_t of = count) const {
    if (shares.are_even()) return {of / threads * place, of / threads * (place + 1)};
    return {place == 0 ? 0 : Shares::index_at(shares.end_of(place - 1), of),
            Shares::index_at(shares.end_of(place), of)};
  }

  /// Returns the last thread's time over the mean.
  double run(const Cost& cost) {
    std::vector<Nanoseconds> times;
    for (std::size_t place = 0; place < threads; ++place) {
      double time = 0;
      for (const std::size_t index : slice(place)) time += cost(place, index);
      times.emplace_back(static_cast<std::int64_t>(time));
    }
    changes += shares.note(times, count) ? 1 : 0;
    return std::chrono::duration<double>(std::ranges::max(times) * threads) / std::reduce(times.begin(), times.end());
  }

  /// Runs it until the shares have had time to settle, and expects them to stay.
  double settle(const Cost& cost) {
    for (int round = 0; round < 80; ++round) run(cost);
    changes = 0;
    for (int round = 0; round < 20; ++round) run(cost);
    EXPECT_EQ(changes, 0);
    return run(cost);
  }

  Shares shares{threads};
  int changes = 0;
};

TEST_F(Team, GivesLessToASlowThreadUntilItIsQuickAgain) {
  const Cost every_third_is_slow = [](std::size_t place, std::size_t) { return place % 3 == 0 ? 8 : 4; };
  EXPECT_NEAR(run(every_third_is_slow), 16.0 / 11, 0.01);
  EXPECT_LT(settle(every_third_is_slow), 1.07);
  EXPECT_LT(settle([](std::size_t, std::size_t) { return 4; }), 1.07);
}

TEST_F(Team, EvensOutACostThatRises) {
  EXPECT_LT(settle([](std::size_t, std::size_t index) { return 4 + static_cast<double>(index) / 2000; }), 1.07);
}

TEST_F(Team, StaysEvenForLoopsOfOppositeSlopes) {
  for (int round = 0; round < 50; ++round) {
    run([](std::size_t, std::size_t index) { return static_cast<double>(index); });
    run([](std::size_t, std::size_t index) { return static_cast<double>(count - index); });
  }
  EXPECT_TRUE(shares.are_even());
}

TEST_F(Team, LosesLittleByOneInterruption) {
  const Cost even = [](std::size_t, std::size_t) { return 4; };
  run([](std::size_t place, std::size_t) { return place == 5 ? 4000 : 4; });
  for (unsigned round = 1; round < detail::tuning::runs_per_share_change; ++round) run(even);
  EXPECT_LT(run(even), 1.01);
  EXPECT_GT(slice(5).size(), count / threads * 9 / 10);
}

TEST_F(Team, LeavesNoSliceEmptyWhateverTheTimes) {
  std::mt19937_64 random(1);
  std::vector<Nanoseconds> times(threads);
  for (int round = 0; round < 20'000; ++round) {
    if (round % 100 == 0) std::ranges::generate(times, [&] { return Nanoseconds(random() >> (24 + random() % 40)); });
    if (!shares.note(times, count)) continue;
    ++changes;
    for (const std::size_t of : {threads * Shares::fewest_indices, std::size_t{1'000'003}, SIZE_MAX}) {
      for (std::size_t place = 0; place < threads; ++place) ASSERT_LT(slice(place, of).first, slice(place, of).last);
      ASSERT_EQ(slice(threads - 1, of).last, of);
    }
  }
  EXPECT_GT(changes, 1000);
}

TEST(Deal, CoversEachLoopOnceWhileItsSharesAndItsTeamChange) {
  constexpr std::size_t homes = 8;
  detail::Deal deal;
  deal.make_slots(homes);
  std::mt19937_64 random(2);
  int weighted = 0;
  for (int round = 0; round < 3000; ++round) {
    detail::Loop loop;
    detail::Frame root;
    loop.root = &root;
    loop.count = 2 + (random() >> (48 + random() % 12));
    detail::Origin origin;
    origin.team_stride = 1 + round / 500 % 3;
    const Nanoseconds start = std::chrono::milliseconds(round);
    std::size_t covered = deal.open(loop, origin, 0, detail::Start::dealt, start).last;
    deal.add_finished(0, covered, start);
    const detail::Deal::Ticket use = deal.ticket();
    for (std::size_t place = 1; place < use.threads(); ++place) {
      const Range slice = deal.slice(loop.count, use, {place, 0});
      ASSERT_TRUE(slice.first == covered && slice.size() != 0) << "round " << round << ", place " << place;
      ASSERT_TRUE(deal.claim(use, {place, 0}));
      deal.add_finished(place * origin.team_stride, slice.size(), start + Nanoseconds(random() % 4000));
      covered = slice.last;
    }
    ASSERT_TRUE(deal.is_finished());
    deal.adjust_shares(start);
    deal.end_tally(start);
    weighted += use.is_weighted() ? 1 : 0;
  }
  EXPECT_GT(weighted, 1000);
}

/// Opens a folded loop, and returns each thread's slices in the order in which it claims them.
std::vector<std::vector<Range>> home_slices(std::size_t count, std::size_t threads, detail::Start start) {
  detail::Deal deal;
  deal.make_slots(threads);
  detail::Loop loop;
  loop.count = count;
  std::vector<std::vector<Range>> slices(threads);
  slices[0].push_back(deal.open(loop, {}, 0, start, {}));
  const detail::Deal::Ticket use = deal.ticket();
  for (std::size_t home = 0; home < threads; ++home) {
    while (const auto seat = deal.home_slice(use, home)) {
      slices[home].push_back(deal.slice(count, use, *seat));
      EXPECT_TRUE(deal.claim(use, *seat));
    }
  }
  EXPECT_TRUE(deal.is_free());
  return slices;
}

TEST(Deal, CoversAFoldedLoopOnceWithNoEmptySlice) {
  for (const detail::Start start : {detail::Start::folded, detail::Start::folded_from_back}) {
    for (const std::size_t threads : {2, 3, 16}) {
      for (std::size_t count = 2; count < 20'000; count += 1 + count / 200) {
        std::vector<int> calls(count);
        for (const std::vector<Range>& own : home_slices(count, threads, start)) {
          for (const Range slice : own) {
            ASSERT_NE(slice.size(), 0) << count << " on " << threads;
            for (const std::size_t index : slice) ++calls.at(index);
          }
        }
        ASSERT_EQ(std::ranges::count(calls, 1), count) << count << " on " << threads;
      }
    }
  }
}

TEST(Deal, StartsAllTheCostliestOfFewTasksAtOnceAndSharesARisingCostEvenly) {
  const auto slices = home_slices(64, 16, detail::Start::folded_from_back);
  for (std::size_t home = 0; home < slices.size(); ++home) {
    std::vector<std::size_t> tasks;
    for (const Range slice : slices[home]) tasks.insert(tasks.end(), slice.begin(), slice.end());
    EXPECT_EQ(tasks, (std::vector{63 - home, 32 + home, 31 - home, home}));
  }
}

/// Deals one loop again and again, with the start that its history calls for.
class RepeatedLoop {
 public:
  using Cost = std::function<Nanoseconds(std::size_t index)>;
  static constexpr std::size_t threads = 4;

  explicit RepeatedLoop(std::size_t count) {
    deal_.make_slots(threads);
    loop_.root = &root_;
    loop_.count = count;
  }

  /// Returns the first index of the caller's first slice, in each of four runs after the history has settled.
  std::vector<std::size_t> beginnings(const Cost& cost) {
    for (int settling = 0; settling < 8; ++settling) run(cost);
    return {run(cost), run(cost), run(cost), run(cost)};
  }

 private:
  std::size_t run(const Cost& cost) {
    const Range first = deal_.open(loop_, {}, 0, std::max(history_.start_of(1), detail::Start::dealt), {});
    detail::LoopTimes times{.use = deal_.ticket()};
    for (const std::size_t index : first) times.first_slice += cost(index);
    while (const auto seat = deal_.any_slice(times.use)) {
      EXPECT_TRUE(deal_.claim(times.use, *seat));
      for (const std::size_t index : seat->place == 0 ? deal_.slice(loop_.count, times.use, *seat) : Range{})
        times.later_slices += cost(index);
    }
    times.whole = times.first_slice + times.later_slices;
    deal_.end_tally({});
    history_.note(1, times);
    return first.first;
  }

  detail::Deal deal_;
  detail::Frame root_;
  detail::Loop loop_;
  detail::LoopHistory history_;
};

TEST(LoopHistory, TurnsALongEvenLoopAndBeginsAnUnevenOneAtItsCostlierEnd) {
  using std::chrono::microseconds;
  RepeatedLoop loop(80);
  const auto even = [](std::size_t) { return microseconds(10); };
  const auto turning = ::testing::AnyOf(ElementsAre(0, 70, 0, 70), ElementsAre(70, 0, 70, 0));
  EXPECT_THAT(loop.beginnings(even), turning);
  EXPECT_THAT(loop.beginnings([](std::size_t index) { return microseconds(index); }), Each(70));
  EXPECT_THAT(loop.beginnings([](std::size_t index) { return microseconds(80 - index); }), Each(0));
  EXPECT_THAT(loop.beginnings(even), turning);
  EXPECT_THAT(loop.beginnings([](std::size_t) { return microseconds(3); }), Each(0));
  EXPECT_THAT(RepeatedLoop(12).beginnings([](std::size_t) { return microseconds(100); }), Each(0));
}

TEST(Deal, OffersAThiefTheEarliestRoundFirst) {
  detail::Deal deal;
  deal.make_slots(4);
  detail::Loop loop;
  loop.count = 16;
  static_cast<void>(deal.open(loop, {}, 0, detail::Start::folded, {}));
  const detail::Deal::Ticket use = deal.ticket();
  std::vector<std::size_t> rounds;
  while (const auto seat = deal.any_slice(use, 2)) {
    ASSERT_TRUE(deal.claim(use, *seat));
    rounds.push_back(seat->round);
  }
  EXPECT_EQ(rounds, (std::vector<std::size_t>{0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3}));
}

class UnevenLoops : public SystemTest {};
WEFT_RUN_UNDER(UnevenLoops, pool_variants, 2, 4);

TEST_P(UnevenLoops, RunEachIndexOnceAndSumToTheSameBits) {
  constexpr std::size_t count = 300;
  const auto term = [](std::size_t index) {
    float sum = 0;
    for (std::size_t step = 0; step < index / 4; ++step) sum += 1 / static_cast<float>(step + index);
    return sum;
  };
  const auto add_up = [&](TaskSystem& system, std::vector<int>& visits) {
    const auto part = [&](Range range) {
      float sum = 0;
      for (const std::size_t index : range) {
        sum += term(index);
        ++visits[index];
      }
      return sum;
    };
    return system.reduce(blocks(count), 0.0F, part, std::plus());
  };
  std::vector<int> visits(count);
  TaskSystem serial({.variant = Variant::serial});
  const float expected = add_up(serial, visits);
  for (int round = 1; round < 600; ++round) ASSERT_EQ(add_up(tasks(), visits), expected);
  EXPECT_EQ(visits, std::vector<int>(count, 600));
}

}  // namespace
}  // namespace weft::testing
