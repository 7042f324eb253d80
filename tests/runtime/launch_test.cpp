#include "runtime/fixture.hpp"

#include <array>
#include <memory>
#include <numeric>
#include <random>

namespace weft::testing {
namespace {

class Launches : public SystemTest {};
WEFT_RUN_UNDER(Launches, all_variants, 1, 2, 8);

TEST_P(Launches, RunEachIndexOnce) {
  for (const std::size_t count : {0UL, 1UL, threads() - 1, threads(), threads() + 1, 64UL, 1025UL, 100'003UL}) {
    std::vector<int> calls(count);
    const auto call = [&](std::size_t i) { ++calls.at(i); };
    tasks().run(count, call);
    EXPECT_THAT(calls, Each(1)) << count;
    tasks().wait(tasks().launch(count, call));
    EXPECT_THAT(calls, Each(2)) << count;
  }
}

TEST_P(Launches, ComputeWhatASerialLoopDoesOnARandomGraph) {
  constexpr std::size_t count = 400;
  constexpr std::size_t width = 5;
  std::mt19937 random(7);
  std::vector<std::vector<std::size_t>> inputs(count);
  using Rows = std::vector<std::array<std::uint64_t, width>>;
  const auto compute = [&](Rows& rows, std::size_t row, std::size_t column) {
    std::uint64_t value = row + column;
    for (const std::size_t input : inputs[row])
      value = value * 31 + std::reduce(rows[input].begin(), rows[input].end());
    rows[row][column] = value;
  };
  Rows expected(count);
  Rows actual(count);
  std::vector<Launch> launches;
  for (std::size_t row = 0; row < count; ++row) {
    std::vector<Launch> after;
    for (std::size_t edges = row == 0 ? 0 : random() % 9; edges != 0; --edges) {
      after.push_back(launches[inputs[row].emplace_back(row - 1 - random() % std::min<std::size_t>(row, 30))]);
    }
    for (std::size_t column = 0; column < width; ++column) compute(expected, row, column);
    launches.push_back(tasks().launch(width, [&, row](std::size_t i) { compute(actual, row, i); }, {.after = after}));
  }
  tasks().sync();
  EXPECT_EQ(actual, expected);
}

TEST_P(Launches, WithNoTasksStillOrderTheirDependents) {
  int value = 0;
  int seen = 0;
  const Event gate = tasks().event();
  const Launch write = tasks().launch(1, [&](std::size_t) { value = 5; }, {.after = {gate}});
  const Launch empty = tasks().launch(0, explode, {.after = {write}});
  const Launch read = tasks().launch(1, [&](std::size_t) { seen = value; }, {.after = {empty}});
  EXPECT_EQ(empty.status(), Status::pending);
  gate.set();
  tasks().wait(read);
  EXPECT_EQ(seen, 5);
  EXPECT_EQ(empty.status(), Status::done);
}

TEST_P(Launches, AcceptFinishedRepeatedAndEmptyHandles) {
  const Launch finished = tasks().launch(1, nothing);
  tasks().wait(finished);
  const Event gate = tasks().event();
  const Launch last = tasks().launch(1, nothing, {.after = {finished, gate, gate, Launch(), finished, gate}});
  gate.set();
  gate.set();
  tasks().wait(last);
  tasks().wait(Launch());
  EXPECT_EQ(last.status(), Status::done);
  EXPECT_EQ(Launch().status(), Status::done);
}

TEST_P(Launches, RefuseHandlesOfAnotherSystem) {
  TaskSystem other({.variant = Variant::serial});
  const Launch foreign = other.launch(1, nothing);
  EXPECT_THROW(tasks().launch(1, explode, {.after = {foreign}}), std::invalid_argument);
  EXPECT_THROW(tasks().run(1, explode, {.after = {foreign}}), std::invalid_argument);
  EXPECT_THROW(tasks().wait(foreign), std::invalid_argument);
  EXPECT_THROW(tasks().cancel(foreign), std::invalid_argument);
  EXPECT_THROW(Event().set(), std::logic_error);
  EXPECT_THROW(tasks().event().fail(std::exception_ptr()), std::invalid_argument);
}

TEST_P(Launches, NeverRunInsideLaunchOrSet) {
  static thread_local bool inside = false;
  std::atomic<int> ran_inside{0};
  const auto task = [&](std::size_t) { ran_inside += inside ? 1 : 0; };
  const Event gate = tasks().event();
  inside = true;
  for (int i = 0; i < 50; ++i) tasks().launch(3, task, {.after = {i % 2 == 0 ? Launch() : Launch(gate)}});
  gate.set();
  inside = false;
  tasks().sync();
  EXPECT_EQ(ran_inside, 0);
}

TEST_P(Launches, RunWaitsForItsDependencies) {
  int value = 0;
  const Launch write = tasks().launch(1, [&](std::size_t) { value = 3; });
  std::array<int, 9> seen{};
  tasks().run(seen.size(), [&](std::size_t i) { seen.at(i) = value; }, {.name = "read", .after = {write}});
  EXPECT_THAT(seen, Each(3));
}

TEST_P(Launches, AnEventWithDependenciesNeedsBoth) {
  const Event first = tasks().event();
  const Event second = tasks().event({.after = {first}});
  second.set();
  EXPECT_EQ(second.status(), Status::pending);
  first.set();
  EXPECT_EQ(second.status(), Status::done);
}

TEST_P(Launches, KeepClosuresOfEverySizeAndDestroyThemBeforeTheyEnd) {
  struct alignas(256) Aligned {
    std::array<int, 100> values{};
  };
  const auto token = std::make_shared<int>(0);
  std::atomic<int> sum{0};
  const Event gate = tasks().event();
  const std::vector<Launch> launches{
      tasks().launch(2, [&sum, token, owned = std::make_unique<int>(1)](std::size_t) { sum += *owned; },
                     {.after = {gate}}),
      tasks().launch(2,
                     [&sum, token, large = Aligned{{10}}](std::size_t) {
                       sum += reinterpret_cast<std::uintptr_t>(&large) % alignof(Aligned) == 0 ? large.values[0] : 0;
                     },
                     {.name = std::string(300, 'n'), .after = {gate, gate, gate, gate, gate}}),
      tasks().launch(0, [token](std::size_t) {}, {.after = {gate}})};
  EXPECT_EQ(token.use_count(), 4);
  gate.set();
  for (const Launch& launch : launches) tasks().wait(launch);
  EXPECT_EQ(token.use_count(), 1);
  EXPECT_EQ(sum, 22);
}

TEST_P(Launches, KeepClosureNameAndEdgesApartWhateverRoomEachTakes) {
  const auto try_closure = [&]<std::size_t Words>(std::integral_constant<std::size_t, Words> /*size*/) {
    for (std::size_t edges = 1; edges <= 7; ++edges) {
      for (const std::size_t letters : {0, 7, 15, 23, 47, 79}) {
        std::vector<Event> gates(edges);
        for (Event& gate : gates) gate = tasks().event();
        std::array<std::size_t, Words> words{};
        words.fill(Words);
        const auto check = [words](std::size_t) { EXPECT_EQ(std::ranges::count(words, Words), Words); };
        const std::string name(letters, 'n');
        const Launch launch = tasks().launch(1, check, {.name = name, .after = gates});
        for (const Event& gate : gates) {
          EXPECT_EQ(launch.status(), Status::pending);
          EXPECT_EQ(detail::Handles::node(launch)->name, name);
          gate.set();
        }
        tasks().wait(launch);
      }
    }
  };
  [&]<std::size_t... Less>(std::index_sequence<Less...> /*sizes*/) {
    (try_closure(std::integral_constant<std::size_t, Less + 1>()), ...);
  }(std::make_index_sequence<10>());
}

TEST_P(Launches, AddNothingWhenTheClosureCannotBeCopied) {
  struct Uncopyable {
    Uncopyable() = default;
    Uncopyable(const Uncopyable& /*other*/) { throw Boom(); }
    void operator()(std::size_t /*index*/) const {}
  };
  const Uncopyable body;
  EXPECT_THROW(tasks().launch(1, body), Boom);
  EXPECT_NO_THROW(tasks().sync());
}

TEST_P(Launches, NeverUseMoreThreadsThanAsked) {
  std::atomic<std::size_t> inside{0};
  std::atomic<bool> too_many{false};
  const std::size_t most = variant() == Variant::serial ? 1 : std::max<std::size_t>(threads(), 2);
  for (int i = 0; i < 30; ++i) {
    tasks().launch(20, [&](std::size_t) {
      if (++inside > most) too_many = true;
      std::this_thread::yield();
      --inside;
    });
  }
  tasks().sync();
  EXPECT_FALSE(too_many);
}

TEST_P(Launches, GiveEachThreadAValueOfItsOwn) {
  PerThread<std::uint64_t> sums;
  PerThread<std::vector<std::size_t>> lists([] { return std::vector<std::size_t>{0}; });
  for (int round = 0; round < 4; ++round) {
    tasks().launch(1000, [&](std::size_t i) {
      sums.local() += i;
      lists.local().push_back(i);
    });
  }
  tasks().sync();
  EXPECT_EQ(sums.combine(std::uint64_t{0}, std::plus<>()), 4 * 499'500);
  EXPECT_EQ(lists.combine(0UL, [](std::size_t sum, const auto& list) { return sum + list.size() - 1; }), 4000);
  sums.clear();
  EXPECT_EQ(sums.local(), 0);
}

}  // namespace
}  // namespace weft::testing
