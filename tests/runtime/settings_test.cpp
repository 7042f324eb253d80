#include "platform/cpu_limit.hpp"
#include "runtime/fixture.hpp"
#include "support/scratch_folder.hpp"

#include <sched.h>

#include <cstdlib>

namespace weft::testing {
namespace {

class Settings : public ::testing::Test {
 protected:
  void TearDown() override {
    for (const char* variable : variables_) unsetenv(variable);
  }
  void set(const char* variable, const std::string& value) {
    setenv(variables_.emplace_back(variable), value.c_str(), 1);
  }
  static std::string refusal(const Options& options = {}) {
    return thrown<std::invalid_argument>([&] { const TaskSystem tasks(options); });
  }

  ScratchFolder folder;
  const std::string root = folder.path(".");  ///< Of a made-up machine's /proc and /sys.

 private:
  std::vector<const char*> variables_;
};

TEST_F(Settings, FollowTheEnvironmentUnlessGiven) {
  set("WEFT_RUNTIME", "");
  EXPECT_EQ(TaskSystem().variant(), Variant::sleep);
  set("WEFT_RUNTIME", "spawn");
  set("WEFT_THREADS", "5");
  const TaskSystem followed;
  EXPECT_EQ(followed.variant(), Variant::spawn);
  EXPECT_EQ(followed.threads(), 5);
  const TaskSystem given({.variant = Variant::serial, .threads = 3});
  EXPECT_EQ(given.variant(), Variant::serial);
  EXPECT_EQ(given.threads(), 3);
}

TEST_F(Settings, GiveARankOfSlurmItsShareOfItsMachineAndItsOwnTrace) {
  const std::size_t alone = TaskSystem().threads();
  set("SLURM_STEP_NUM_TASKS", "13");
  set("SLURM_STEP_TASKS_PER_NODE", "1(x2),8,3");
  set("SLURM_CPUS_ON_NODE", "8");
  set("SLURM_PROCID", "5");
  set("SLURM_NODEID", "1");
  EXPECT_EQ(TaskSystem().threads(), alone);
  set("SLURM_NODEID", "2");
  set("WEFT_TRACE", folder.path("t.json"));
  const TaskSystem tasks;
  EXPECT_EQ(tasks.threads(), 1);
  EXPECT_EQ(tasks.options().trace, folder.path("t.rank5.json"));
}

TEST_F(Settings, AreRefusedByName) {
  EXPECT_EQ(refusal({.threads = 0}), "the thread count must be a whole number from 1 to 4096, not '0'");
  EXPECT_THAT(refusal({.threads = 4097}), HasSubstr("'4097'"));
  EXPECT_THAT(refusal({.threads = -1}), HasSubstr("'-1'"));
  EXPECT_THAT(refusal({.spin = std::chrono::microseconds(-1)}), HasSubstr("spin budget"));
  EXPECT_THAT(refusal({.log_file = "/dev/null/log"}), HasSubstr("cannot open the log file"));
  EXPECT_THAT(refusal({.stall_after = std::chrono::seconds(-1)}), HasSubstr("stall time in seconds must be"));
  EXPECT_THAT(refusal({.graph_file = folder.path("none/graph.dot")}), HasSubstr("cannot write the graph file"));
  EXPECT_THAT(refusal({.trace = folder.path("none/trace.json")}), HasSubstr("cannot write the trace"));
  for (const char* variable : {"WEFT_STALL_AFTER", "WEFT_REPORT_SIGNAL", "WEFT_CHECK_DEPS", "WEFT_SHUFFLE"}) {
    set(variable, "nan");
    EXPECT_THAT(refusal(), HasSubstr(std::string(variable) + " must be"));
    set(variable, "0");
  }
  set("WEFT_THREADS", "8x");
  EXPECT_THAT(refusal(), HasSubstr("WEFT_THREADS must be"));
  set("WEFT_RUNTIME", "fast");
  EXPECT_EQ(refusal(), "WEFT_RUNTIME must be one of serial, spawn, spin, sleep, not 'fast'");
}

TEST_F(Settings, SendTheLogToAFile) {
  folder.write("log", "earlier\n");
  set("WEFT_LOG_FILE", folder.path("log"));
  set("WEFT_LOG_LEVEL", "debug");
  TaskSystem().launch(1, explode, {.name = "{} %s"});
  EXPECT_THAT(folder.read("log"),
              AllOf(::testing::StartsWith("earlier\n"), HasSubstr("started"), HasSubstr("launch '{} %s'")));
}

TEST_F(Settings, ReadCgroupV2Quotas) {
  folder.write("proc/self/mountinfo", "30 20 0:26 / /sys/fs/cgroup rw,nosuid shared:4 - cgroup2 cgroup2 rw\n");
  folder.write("proc/self/cgroup", "0::/parent/child\n");
  EXPECT_EQ(detail::cgroup_cpu_quota(root), std::nullopt);
  folder.write("sys/fs/cgroup/parent/child/cpu.max", "max 100000\n");
  EXPECT_EQ(detail::cgroup_cpu_quota(root), std::nullopt);
  folder.write("sys/fs/cgroup/parent/child/cpu.max", "650000 100000\n");
  EXPECT_EQ(detail::cgroup_cpu_quota(root), 7);
  folder.write("sys/fs/cgroup/parent/cpu.max", "300000 100000\n");
  EXPECT_EQ(detail::cgroup_cpu_quota(root), 3);
  for (const char* garbage : {"", "lots", "100000 0", "-5 100000", "99999999999999999999999 1"}) {
    folder.write("sys/fs/cgroup/parent/cpu.max", garbage);
    EXPECT_EQ(detail::cgroup_cpu_quota(root), 7) << garbage;
  }
  folder.write("sys/fs/cgroup/cpu.max", "50000 100000\n");
  EXPECT_EQ(detail::usable_cpus(root), 1);
}

TEST_F(Settings, ReadCgroupV1QuotasInAContainer) {
  folder.write("proc/self/mountinfo",
               "31 20 0:27 /docker/abc /sys/fs/cgroup/cpuset rw - cgroup cgroup rw,cpuset\n"
               "32 20 0:28 /docker/abc /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n"
               "garbage cgroup\n");
  folder.write("proc/self/cgroup", "4:cpuset:/elsewhere\n3:cpu,cpuacct:/docker/abc/job\n");
  const auto set_quota = [&](const std::string& group, const char* quota) {
    folder.write("sys/fs/cgroup/cpu,cpuacct" + group + "/cpu.cfs_quota_us", quota);
    folder.write("sys/fs/cgroup/cpu,cpuacct" + group + "/cpu.cfs_period_us", "100000\n");
  };
  set_quota("/job", "-1\n");
  EXPECT_EQ(detail::cgroup_cpu_quota(root), std::nullopt);
  set_quota("/job", "800000\n");
  set_quota("", "200000\n");
  EXPECT_EQ(detail::cgroup_cpu_quota(root), 2);
  set_quota("", "many\n");
  EXPECT_EQ(detail::cgroup_cpu_quota(root), 8);
  set_quota("/job", "50000\n");
  EXPECT_EQ(detail::cgroup_cpu_quota(root), 1);
}

TEST_F(Settings, FollowAnAffinityMaskOfOneCpu) {
  set("WEFT_THREADS", "");
  std::jthread([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    for (const Variant variant : all_variants) {
      TaskSystem tasks({.variant = variant});
      EXPECT_EQ(tasks.threads(), 1);
      std::atomic<int> calls{0};
      for (int i = 0; i < 200; ++i) tasks.wait(tasks.launch(5, [&](std::size_t) { ++calls; }));
      EXPECT_EQ(calls, 1000);
    }
  }).join();
}

}  // namespace
}  // namespace weft::testing
