#include "benchmarks/pipeline/latency_log.hpp"

#include "support/scratch_folder.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <vector>

namespace weft::testing {
namespace {

using Latencies = std::vector<std::uint32_t>;

Latencies parse_log(const std::string& contents) {
  const ScratchFolder folder;
  folder.write("log.txt", contents);
  Latencies room(latency::most_lines(folder.path("log.txt")));
  std::string text = "left from another file";
  room.resize(latency::parse(folder.path("log.txt"), text, room).size());
  return room;
}

TEST(LatencyLog, ReadsANumberFromEachLine) {
  EXPECT_EQ(parse_log(""), Latencies{});
  EXPECT_EQ(parse_log("1\n0\n3"), (Latencies{1, 0, 3}));
  EXPECT_EQ(parse_log("4294967295\r\n7\r\n"), (Latencies{4294967295, 7}));
}

TEST(LatencyLog, RefusesAnythingElseWithItsLine) {
  for (const char* const bad : {"1\n-2\n", "1\n4294967296\n", "1\n2.5\n", "1\n\n3\n", "1\n2 3\n", "1\n\n"}) {
    EXPECT_THAT([&] { parse_log(bad); },
                ::testing::ThrowsMessage<std::runtime_error>(::testing::HasSubstr("log.txt, line 2")))
        << bad;
  }
}

TEST(LatencyLog, PercentilesAreByNearestRank) {
  Latencies sorted(200);
  std::iota(sorted.begin(), sorted.end(), 1);
  EXPECT_EQ(latency::summarise(sorted), (latency::Summary{200, 200, 20'100, 100, 198}));
  EXPECT_EQ(latency::summarise(Latencies{5, 5, 9}), (latency::Summary{3, 2, 19, 5, 9}));
  EXPECT_EQ(latency::summarise({}), latency::Summary{});
}

}  // namespace
}  // namespace weft::testing
