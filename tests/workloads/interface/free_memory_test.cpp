#include "support/free_memory.hpp"

#include "interface/errors.hpp"
#include "support/scratch_folder.hpp"

#include <gtest/gtest.h>

namespace weft::workloads {
namespace {

/// A made-up machine with 1000 KiB available.
class FreeMemory : public ::testing::Test {
 protected:
  FreeMemory() { root.write("proc/meminfo", "MemTotal: 4000 kB\nMemFree: 10 kB\nMemAvailable: 1000 kB\n"); }

  [[nodiscard]] std::size_t bytes() const { return free_memory(root.path("")); }

  testing::ScratchFolder root;
};

TEST_F(FreeMemory, IsWhatTheMachineHasAvailableUnderNoLimit) {
  root.write("proc/self/cgroup", "0::/job\n");
  root.write("sys/fs/cgroup/job/memory.max", "max\n");
  EXPECT_EQ(bytes(), 1024000);
}

TEST_F(FreeMemory, IsWhatTheTightestGroupLeavesWithCachedFilesFree) {
  root.write("proc/self/cgroup", "0::/user/job\n");
  root.write("sys/fs/cgroup/user/job/memory.max", "8000\n");
  root.write("sys/fs/cgroup/user/memory.max", "9000\n");
  root.write("sys/fs/cgroup/user/memory.current", "5000\n");
  root.write("sys/fs/cgroup/user/memory.stat", "anon 4700\ninactive_file 200\nactive_file 100\n");
  EXPECT_EQ(bytes(), 4300);
}

TEST_F(FreeMemory, FindsAContainersLimitInTheOlderHierarchy) {
  root.write("proc/self/cgroup", "5:cpu:/\n4:memory:/docker/abc\n0::/\n");
  root.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n");
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "2000\n");
  EXPECT_EQ(bytes(), 7000);
  root.write("sys/fs/cgroup/memory/memory.usage_in_bytes", "9500\n");
  EXPECT_EQ(bytes(), 0);
}

TEST(RequireMemory, RefusesASizeWhoseBytesWouldWrap) {
  EXPECT_NO_THROW(require_memory(1000, 8));
  EXPECT_THROW(require_memory(std::size_t{1} << 61U, 8), Unavailable);
}

}  // namespace
}  // namespace weft::workloads
