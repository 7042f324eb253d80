#include "harness/planted.hpp"
#include "interface/errors.hpp"
#include "machine/gpus.hpp"
#include "machine/process_load.hpp"
#include "measuring/pace.hpp"

#include <weft/errors.hpp>

#include <gmock/gmock.h>

#include <atomic>
#include <cmath>
#include <thread>

namespace weft::harness {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;
using workloads::Context;
using workloads::Reference;
using workloads::Sample;
using workloads::Unavailable;
using Lines = std::vector<std::string>;
using Measuring = Program;
using GpuMeasuring = Program;

Plant taking(double ms) {
  return {.sample = [ms] { return Sample{ms}; }};
}

Plant beside(const Reference& reference) {
  return {
      .references = [reference](int& output) { return std::vector{Plant::reference("peer", 10, output), reference}; }};
}

TEST_F(Measuring, PrintsTheTableAndTheJson) {
  add_test("good", taking(5));
  ASSERT_EQ(run({"-n", "3"}), 0) << err;
  EXPECT_THAT(out, ContainsRegex("CPU: .*, 3 threads\nGPU: "));
  EXPECT_THAT(out,
              HasSubstr("Results for: good                         WEFT ms   REFERENCE ms   RATIO   PERF?\n"
                        "[Serial]                                    5.000          10.00    0.50   (OK)       peer\n"
                        "[Parallel + Always Spawn]   "));
  EXPECT_THAT(out, ContainsRegex("Summary\n\\[Serial\\] +1 OK\n.*Sleep\\] +1 OK\n$"));
  EXPECT_EQ(err, "");
  EXPECT_EQ(made.size(), 1U);
  EXPECT_EQ(rows({"runtime"}), (Lines{"serial", "spawn", "spin", "sleep"}));
  EXPECT_EQ(rows({"test", "algorithm", "default", "device", "threads", "size", "status", "ms", "limits", "references"}),
            Lines(4, R"(good plain true cpu 3 0 ok 5.0 {} {"peer":10.0})"));
  EXPECT_THAT(rows({"cpu_ms", "reference_cpu_ms"})[0], ContainsRegex(R"(^[0-9][^ ]* \{"peer":[0-9])"));
}

TEST_F(Measuring, AWrongOutputFailsItsRowAloneAndHasNoTime) {
  add_test("wrong", {.compute = [](Context& context) { return context.tasks.variant() == Variant::spin ? 41 : 42; }});
  EXPECT_EQ(run({}), 1);
  EXPECT_THAT(out, ContainsRegex("Spin\\] +- +- +- +FAILED +wrong result: the output is 41\n"));
  EXPECT_EQ(rows({"status", "ms"}), (Lines{"ok 10.0", "ok 10.0", "failed null", "ok 10.0"}));
}

TEST_F(Measuring, NoSideLivesOnAnothersOutput) {
  add_test("idle_weft", {.compute = [](Context&) { return std::nullopt; }});
  add_test("idle_reference", beside({"idler", [] { return Sample{1}; }}));
  EXPECT_EQ(run({"--runtime", "sleep"}), 1);
  EXPECT_EQ(rows({"status", "reason"}), (Lines{"failed wrong result: the output is -1",
                                               "failed in idler, not in weft: wrong result: the output is -1"}));
}

TEST_F(Measuring, AThrowFailsItsRowAndTheRunGoesOn) {
  const auto launch_a_throw = [](Context& context) {
    context.tasks.launch(1, [](std::size_t) { throw std::runtime_error("bad \xff\"byte"); }, {.name = "throw"});
    return 42;
  };
  add_test("task", {.compute = launch_a_throw});
  add_test("make", {.on_make = [] { throw 7; }});
  add_test("clock", taking(NAN));
  add_test("good");
  EXPECT_EQ(run({"--runtime", "sleep"}), 1);
  EXPECT_EQ(rows({"status"}), (Lines{"failed", "failed", "failed", "ok"}));
  EXPECT_EQ(rows({"reason"})[0], "bad \uFFFD\"byte");
}

TEST_F(Measuring, WhatCannotRunIsSkipped) {
  add_test("absent", {.on_make = [] { throw Unavailable("no such library"); }});
  add_test("huge", {.on_make = [] { throw std::bad_alloc(); }});
  add_test("one_peer", beside({"other", []() -> Sample { throw Unavailable("not installed"); }}));
  EXPECT_EQ(run({"--runtime", "serial", "--strict"}), 0);
  EXPECT_THAT(out, HasSubstr("SKIPPED    no such library\n"));
  EXPECT_THAT(out, HasSubstr("note: other is left out: not installed\n"));
  EXPECT_EQ(rows({"status", "references"}), (Lines{"skipped {}", "skipped {}", R"(ok {"peer":10.0})"}));
}

TEST_F(Measuring, ADeadlockOrBadInputEndsTheRunAndKeepsTheEarlierJson) {
  add_test("stuck", {.compute = [](Context& context) {
             context.tasks.run(1, [&](std::size_t) { context.tasks.sync(); }, {.name = "sync inside"});
             return 42;
           }});
  add_test("picky", {.on_make = [] { throw workloads::InputError("too large"); }});
  folder.write("old.json", "old");
  EXPECT_EQ(weft({"run", "stuck", "--json", folder.path("old.json")}), 3);
  EXPECT_EQ(weft({"run", "picky", "--json", folder.path("old.json")}), 2);
  EXPECT_EQ(err, "weft: too large\n");
  EXPECT_EQ(folder.read("old.json"), "old");
}

TEST_F(Measuring, OnlyStrictFailsASlowRow) {
  add_test("near", taking(11.99));
  add_test("slow", taking(12));
  add_test("textbook", taking(500)).cpu.algorithms[0].is_textbook = true;
  add_test("alone", {.references = [](int&) { return std::vector<Reference>{}; }});
  EXPECT_EQ(run({"--runtime", "serial"}), 0);
  EXPECT_EQ(rows({"status"}), (Lines{"ok", "slow", "ok", "ok"}));
  EXPECT_THAT(out, HasSubstr("1.20   (NOT OK)   peer"));
  EXPECT_THAT(out, HasSubstr("50.0   -          peer"));
  EXPECT_THAT(out, HasSubstr("1 OK, 1 NOT OK, 2 correct with no verdict\n"));
  EXPECT_EQ(run({"--runtime", "serial", "--strict"}), 1);
  EXPECT_EQ(run({"--runtime", "serial", "--strict", "near", "textbook", "alone"}), 0);
}

TEST_F(Measuring, TheRatioIsToTheFastestReferenceAndNeverToALimit) {
  Plant plant = beside({.name = "share", .run = [] { return Sample{4}; }, .is_checked = false, .is_estimate = true});
  plant.sample = [] { return Sample{2, {{"kernel ms", 0.5}}}; };
  plant.limits = {{"copy", [] { return Sample{1}; }}};
  plant.work = {.bytes = 8e6, .flops = 2e6};
  add_test("rich", plant);
  ASSERT_EQ(run({"--runtime", "sleep"}), 0) << out;
  EXPECT_THAT(out, HasSubstr("~4.000   ~0.50   (OK)       share (estimate)\n"));
  for (const char* text : {"GB/s 4", "GFLOPS 1", "kernel ms 0.500", "references: peer 10.00 ms; share ~4.000 ms\n",
                           "limits: copy 1.000 ms (8.00 GB/s)\n"}) {
    EXPECT_THAT(out, HasSubstr(text));
  }
  EXPECT_EQ(rows({"ratio", "limits", "estimates", "details"}),
            Lines{R"(0.5 {"copy":1.0} ["share"] {"kernel ms":0.5})"});
}

TEST_F(Measuring, SidesAlternateAndShareAReference) {
  std::string turns;
  const auto note = [&](char side) {
    if (!turns.ends_with(side)) turns += side;
  };
  Plant plant = beside({.name = "noted", .run = [&] { return note('r'), Sample{1}; }, .is_checked = false});
  plant.compute = [&](Context& context) { return note(context.tasks.variant() == Variant::spin ? 'a' : 'b'), 42; };
  add_test("pools", plant).pools_only = true;
  ASSERT_EQ(run({"--repeat", "7"}), 0);
  EXPECT_EQ(turns, "arbarbarbarbarb");
  EXPECT_EQ(rows({"runtime", "samples"}), (Lines{"spin 7", "sleep 7"}));
}

TEST_F(Measuring, TheFirstRunIsNotTimed) {
  add_test("cold", {.sample = [ms = 5000.0]() mutable { return Sample{std::exchange(ms, 3)}; }});
  ASSERT_EQ(run({"--runtime", "serial", "--repeat", "1"}), 0);
  EXPECT_EQ(rows({"ms", "samples", "spread"}), Lines{"3.0 1 null"});
}

TEST_F(Measuring, ATraceHasEveryTurnAndItsSummaryComesOnceARow) {
  add_test("traced", {.compute =
                          [](Context& context) {
                            context.tasks.run(1, [](std::size_t) {}, {.name = "work"});
                            return 42;
                          }})
      .pools_only = true;
  const auto count = [&](const std::string& file, const std::string& text) {
    const std::string all = folder.read(file);
    int found = 0;
    for (std::size_t at = all.find(text); at != std::string::npos; at = all.find(text, at + 1)) ++found;
    return found;
  };
  ASSERT_EQ(run({"--repeat", "3", "--trace", folder.path("trace"), "--log-file", folder.path("log")}), 0) << err;
  EXPECT_EQ(count("trace", "process_name"), 6);
  EXPECT_EQ(count("log", "critical path"), 2);
  setenv("WEFT_LOG_LEVEL", "info", 1);
  ASSERT_EQ(run({"--repeat", "3", "--trace", folder.path("trace"), "--log-file", folder.path("all")}), 0) << err;
  EXPECT_EQ(count("all", "critical path"), 6);
}

TEST_F(Measuring, ColourAndProgressAreForTerminals) {
  add_test("good");
  is_terminal = true;
  ASSERT_EQ(weft({"run", "--runtime", "serial"}), 0);
  EXPECT_EQ(err, "[1/1] good\r\033[K");
  EXPECT_THAT(out, HasSubstr("\033[32m(OK)"));
  setenv("NO_COLOR", "1", 1);
  ASSERT_EQ(weft({"run", "--runtime", "serial"}), 0);
  EXPECT_THAT(out, Not(HasSubstr("\033")));
}

TEST_F(Measuring, JsonOnStandardOutputMovesTheTableAside) {
  add_test("good");
  ::testing::internal::CaptureStdout();
  const int status = weft({"run", "--runtime", "serial", "--json", "-"});
  folder.write("rows.json", ::testing::internal::GetCapturedStdout());
  EXPECT_EQ(status, 0);
  EXPECT_EQ(rows({"test"}), Lines{"good"});
  EXPECT_EQ(out, "");
  EXPECT_THAT(err, HasSubstr("Results for: good"));
}

TEST_F(GpuMeasuring, OnlyCudaRowsGetADevice) {
  if (find_gpus().found.empty()) GTEST_SKIP() << "no GPU";
  workloads::Test& test = add_test("both", {.compute = [](Context& context) { return context.gpu ? 42 : 0; }});
  test.cuda = test.cpu;
  EXPECT_EQ(run({"--runtime", "sleep"}), 1);
  EXPECT_EQ(rows({"device", "status"}), (Lines{"cpu failed", "cuda ok"})) << out;
  EXPECT_THAT(out, ContainsRegex("GPU: .*, [0-9]+ multiprocessors, .* GiB, compute capability [0-9]+\\.[0-9]"));
  EXPECT_EQ(run({"--device", "cuda"}), 0) << out << err;
  EXPECT_EQ(rows({"device", "status"}), Lines(4, "cuda ok"));
}

TEST(Series, GivesMediansSpreadAndMeanCpuTime) {
  Series series{.samples = {}, .wall_ms = 5, .cpu_ms = 10};
  for (const double ms : {900, 9, 10, 11, 8}) series.samples.push_back({ms, {{"half", ms / 2}}});
  const Timing timing = summarise(series, "name", false);
  EXPECT_EQ(timing.ms, 10);
  EXPECT_EQ(timing.spread, 0.2);
  EXPECT_EQ(timing.cpu_ms, 2);
  EXPECT_EQ(timing.details.at(0).second, 5);
  EXPECT_EQ(summarise(series, "name", true).cpu_ms, 20) << "two cores were busy, for an estimated 10 ms";
}

/// The timed runs that a side gets when each takes `run_ms`.
std::size_t samples_at(const Pace& pace, double run_ms) {
  Series series;
  for (std::size_t round = 0; round < pace.rounds() && pace.wants_turn(series); ++round) {
    const double before = series.wall_ms;
    while (pace.wants_sample(series, round, series.wall_ms - before)) {
      series.samples.push_back({run_ms});
      series.wall_ms += run_ms;
    }
  }
  return series.samples.size();
}

TEST(Pace, GivesShortRunsManySamplesAndLongRunsOne) {
  const Pace full({}, std::nullopt);
  EXPECT_EQ(samples_at(full, 0.02), 1000U);
  EXPECT_EQ(samples_at(full, 50), 5U);
  EXPECT_EQ(samples_at(full, 700), 3U);
  EXPECT_EQ(samples_at(full, 2000), 1U);
  EXPECT_EQ(samples_at(Pace({.quick = true}, std::nullopt), 30), 2U);
  for (const std::size_t repeat : {1, 4, 13}) EXPECT_EQ(samples_at(Pace({}, repeat), 2000), repeat);
  EXPECT_TRUE(full.counts_first_run(2000));
  EXPECT_FALSE(Pace({.device = workloads::DeviceKind::cuda}, std::nullopt).counts_first_run(2000));
  EXPECT_TRUE(full.wants_warm_up({{{50}}, 50, 50}, 0, 0));
  EXPECT_FALSE(full.wants_warm_up({{{300}}, 300, 300}, 0, 0));
}

TEST(ProcessLoad, SeesASpinningThreadAndNotASleepingOne) {
  enum Phase : std::uint8_t { starting, spinning, sleeping, ending };
  std::atomic<int> phase = starting;
  const std::jthread other([&] {
    for (phase = spinning; phase == spinning;) continue;
    phase.wait(sleeping);
  });
  while (phase == starting) std::this_thread::yield();
  EXPECT_FALSE(wait_until_quiet(std::chrono::milliseconds(5)));
  phase = sleeping;
  EXPECT_TRUE(wait_until_quiet(std::chrono::seconds(30)));
  phase = ending;
  phase.notify_one();
}

}  // namespace
}  // namespace weft::harness
