#include "graph/access_map.hpp"

#include "runtime/fixture.hpp"
#include "runtime/random_regions.hpp"
#include "support/unbacked_cells.hpp"

#include <set>

namespace weft::testing {
namespace {

/// Tokens are numbers, and a join knows its members.
struct Numbers {
  using Token = std::size_t;

  [[nodiscard]] bool is_over(Token token) const { return token <= last_over; }
  Token join(std::span<const Token> tokens) {
    members.emplace_back(tokens.begin(), tokens.end());
    return members.size() - 1;
  }
  Token next() { return join({}); }

  [[nodiscard]] std::set<Token> expanded(std::vector<Token> tokens) const {
    std::set<Token> accesses;
    while (!tokens.empty()) {
      const Token token = tokens.back();
      tokens.pop_back();
      if (members[token].empty()) accesses.insert(token);
      tokens.insert(tokens.end(), members[token].begin(), members[token].end());
    }
    return accesses;
  }

  std::vector<std::vector<Token>> members{{}};
  Token last_over = 0;
};

class AccessMaps : public ::testing::Test {
 protected:
  /// Returns how many tokens the access comes after.
  std::size_t access(std::span<const Region> reads, std::span<const Region> writes) {
    map.find_conflicts({reads, writes}, found);
    map.record({reads, writes}, numbers.next());
    return found.size();
  }
  std::size_t read(Region region) { return access({&region, 1}, {}); }
  std::size_t write(Region region) { return access({}, {&region, 1}); }

  Numbers numbers;
  detail::BlockPool::Reserve reserve;
  detail::AccessMap<Numbers> map{numbers, reserve};
  std::vector<std::size_t> found;
};

TEST(AccessMap, FindsEveryLastConflictAndNothingThatDoesNotConflict) {
  detail::BlockPool::Reserve reserve;
  struct Cell {
    std::size_t writer = 0;
    std::set<std::size_t> readers{};
    std::set<std::size_t> all_writers{};
    std::set<std::size_t> all{};
  };
  for (std::size_t seed = 0; seed < (sanitized ? 6 : 60); ++seed) {
    std::mt19937_64 random(seed);
    const std::vector<std::uint64_t> memory(seed % 2 == 0 ? 256 : 1024);
    std::vector<Cell> cells(memory.size());
    Numbers numbers;
    detail::AccessMap<Numbers> map(numbers, reserve);
    for (std::size_t step = 0; step < 200; ++step) {
      const RandomRegions reads(memory, 3, random);
      const RandomRegions writes(memory, seed % 3 == 0 && step % 50 > 5 ? 0 : 2, random);
      std::set<std::size_t> needed;
      std::set<std::size_t> allowed;
      for (const std::size_t index : reads.cells) {
        needed.insert(cells[index].writer);
        allowed.insert(cells[index].all_writers.begin(), cells[index].all_writers.end());
      }
      for (const std::size_t index : writes.cells) {
        needed.insert(cells[index].writer);
        needed.insert(cells[index].readers.begin(), cells[index].readers.end());
        allowed.insert(cells[index].all.begin(), cells[index].all.end());
      }
      needed.erase(0);
      std::vector<std::size_t> found;
      map.find_conflicts({reads.regions, writes.regions}, found);
      const std::set<std::size_t> accesses = numbers.expanded(found);
      ASSERT_TRUE(std::ranges::includes(accesses, needed)) << "seed " << seed << ", step " << step;
      ASSERT_TRUE(std::ranges::includes(allowed, accesses)) << "seed " << seed << ", step " << step;

      const std::size_t token = numbers.next();
      map.record({reads.regions, writes.regions}, token);
      for (const std::size_t index : reads.cells) {
        cells[index].readers.insert(token);
        cells[index].all.insert(token);
      }
      for (const std::size_t index : writes.cells) {
        cells[index].writer = token;
        cells[index].readers.clear();
        cells[index].all_writers.insert(token);
        cells[index].all.insert(token);
      }
    }
  }
}

TEST_F(AccessMaps, ListEveryTokenThatTheyMayStillName) {
  std::mt19937_64 random(1);
  const std::vector<std::uint64_t> memory(1024);
  std::set<std::size_t> listed;
  for (std::size_t step = 0; step < (sanitized ? 300 : 3000); ++step) {
    // Many small tiles and then reads of all, twice over, make summaries and a last wide read.
    const bool is_wide = step % 100 >= 98;
    const RandomRegions reads(memory, 3, random);
    const RandomRegions writes(memory, step % 300 < 100 ? 1 : 0, random);
    const std::size_t first_new = numbers.members.size();
    if (is_wide) {
      read(memory);
    } else if (step % 300 >= 200) {
      write(Region::strided(std::span(memory).subspan(step % 100 / 20 * 64 + step % 20, 1), 2, 32));
    } else {
      access(reads.regions, writes.regions);
    }
    for (std::size_t join = first_new; join < numbers.members.size(); ++join) {
      found.insert(found.end(), numbers.members[join].begin(), numbers.members[join].end());
    }
    for (const std::size_t token : found) ASSERT_TRUE(token >= first_new || listed.contains(token)) << "step " << step;
    listed.clear();
    map.for_each_token([&](std::size_t token) { listed.insert(token); });
  }
}

TEST_F(AccessMaps, TakeLogarithmicStepsForScattersGathersAndWideReads) {
  const auto costs = [&](std::size_t count) {
    const std::span cells = unbacked_cells(2 * count);
    map.forget(cells);
    const auto cell = [&](std::size_t i) { return Region(cells.subspan(i, 1)); };
    const std::vector<std::function<std::size_t(std::size_t)>> phases{
        [&](std::size_t i) { return write(cell(2 * i)); },
        [&](std::size_t /*i*/) { return read(cells); },
        [&](std::size_t i) { return write(cell(i * 7919 % cells.size())); },
        [&](std::size_t i) { return read(cells.subspan(i, count)); },
        [&](std::size_t i) { return write(cell(i)) + read(cells); },
        [&](std::size_t /*i*/) { return write(cells); },
        [&](std::size_t i) { return read(cell(i)); }};
    std::size_t most = 0;
    for (const auto& phase : phases) {
      const std::uint64_t before = detail::search_steps;
      std::size_t edges = 0;
      for (std::size_t i = 0; i < count; ++i) edges += phase(i);
      most = std::max(most, (detail::search_steps - before + edges) / count);
    }
    return most;
  };
  const std::size_t few = costs(sanitized ? 100 : 500);
  EXPECT_THAT(costs(sanitized ? 1000 : 20'000), AllOf(::testing::Gt(10), ::testing::Lt(4 * few)));
}

TEST_F(AccessMaps, HoldATileInAFewStretchesHoweverManyRowsItHas) {
  constexpr std::size_t side = 2048;
  constexpr std::size_t tile = 256;
  const std::vector<char> matrix(side * side);
  for (std::size_t y = 0; y < side; y += tile) {
    for (std::size_t x = 0; x < side; x += tile) {
      EXPECT_EQ(write(Region::strided(std::span(matrix).subspan(y * side + x, tile), tile, side)), 0);
    }
  }
  EXPECT_LT(map.size(), 4 * (side / tile) * (side / tile));
  EXPECT_EQ(read(matrix), 1);
  const std::vector<std::size_t> first = found;
  EXPECT_EQ(numbers.expanded(first).size(), (side / tile) * (side / tile));
  read(matrix);
  EXPECT_EQ(found, first);
}

TEST_F(AccessMaps, ForgetWhatIsOverAndNothingElse) {
  const std::vector<int> cells(scaled(500'000));
  for (std::size_t i = 0; i + 8 < cells.size(); i += 4) {
    const Region own = i % 8 == 0 ? Region::of(cells[i]) : Region::strided(std::span(&cells[i], 1), 2, 2);
    ASSERT_EQ(write(own), 0);
    ASSERT_EQ(read(own), 1);
    ASSERT_EQ(write(own), 2);
    numbers.last_over = numbers.members.size() - 2;
  }
  EXPECT_LT(map.size(), 2 * detail::tuning::fewest_swept);
}

}  // namespace
}  // namespace weft::testing
