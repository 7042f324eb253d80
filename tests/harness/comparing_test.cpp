// Sweeps, baselines, other programs' references and the report page.

#include "cli/value_list.hpp"
#include "harness/planted.hpp"

#include <gmock/gmock.h>

namespace weft::harness {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Lines = std::vector<std::string>;
using Values = std::set<std::uint64_t>;

constexpr const char* markup = "=<script>\"a\",&'";

TEST(ValueList, TakesValuesAndRangesThatDouble) {
  EXPECT_EQ(parse_value_list("1M,0,3..20,6", "-x"), (Values{0, 3, 6, 12, 1'000'000}));
  EXPECT_EQ(parse_value_list("2^2-3..2^5-3", "-x"), (Values{1, 5, 13, 29}));
  EXPECT_EQ(parse_value_list("2^2+1..17", "-x"), (Values{5, 9, 17}));
  EXPECT_EQ(parse_value_list("1..18446744073709551615", "-x").size(), 64);
  for (const char* text : {"", "1,", "0..8", "8..4", "1..", "1..2..4", "one"}) {
    EXPECT_THROW(static_cast<void>(parse_value_list(text, "-x")), workloads::InputError) << text;
  }
}

/// The tests `sum`, whose time is `scale` × its size / its threads and which refuses size 3, and `fixed`.
class Comparing : public Program {
 protected:
  Comparing() {
    workloads::Test& sum = add_test("sum", {.sample = [this] { return workloads::Sample{time()}; },
                                            .on_make =
                                                [this] {
                                                  if (made.back().size == 3) throw workloads::InputError("not 3");
                                                }});
    sum.size_unit = "elements";
    sum.options = {{"--block-size", "Threads", "256"}};
    sum.cpu.algorithms = {{"tuned"}, {"naive", true}};
    sum.cpu.sizes = {8};
    add_test("fixed");
  }

  [[nodiscard]] double time() const {
    return scale * static_cast<double>(made.back().size) / static_cast<double>(made.back().threads);
  }

  int sweep(Lines args) {
    args.insert(args.begin(), {"sweep", "--repeat", "1", "--device", "cpu", "--json", folder.path("rows.json")});
    return weft(args);
  }

  int run_once(Lines args) {
    args.insert(args.end(), {"--repeat", "1", "--device", "cpu"});
    return run(args);
  }

  std::string script(const std::string& body) {
    std::string path = folder.path("a peer;$x");
    folder.write("a peer;$x", "#!/bin/sh\n" + body);
    std::filesystem::permissions(path, std::filesystem::perms::owner_all);
    return path;
  }

  double scale = 1;
};

TEST_F(Comparing, ASweepHasAColumnForEachAlgorithmAndReference) {
  ASSERT_EQ(sweep({"sum", "--sizes", "2..4,3", "--algorithms", "all", "-n", "1", "--csv", "/dev/null"}), 0) << err;
  EXPECT_THAT(out, HasSubstr("Sweep of: sum, in ms\n"
                             "  size  cpu weft  cpu weft  cpu ref\n"
                             "           tuned     naive     peer\n"
                             "     2     2.000     2.000    10.00\n"
                             "     3   SKIPPED   SKIPPED        -\n"
                             "     4     4.000     4.000    10.00\n"
                             "    note: cpu tuned SKIPPED: not 3\n"));
  EXPECT_EQ(err, "");
  EXPECT_EQ(rows({"runtime"}), Lines(6, "sleep"));
}

TEST_F(Comparing, ASweepCrossesItsAxesAndWritesCsv) {
  std::set<std::size_t> pools;
  add_test(markup, {.compute = [&](workloads::Context& context) {
             pools.insert(context.tasks.threads());
             return 42;
           }});
  is_terminal = true;
  ASSERT_EQ(sweep({"[s=]*", "--block-sizes", "16..32", "--threads", "1..2", "--csv", folder.path("csv")}), 0) << err;
  EXPECT_EQ(folder.read("csv"),
            "test,type,size,block_size,threads,cpu weft tuned ms,cpu reference peer ms,cpu weft plain ms\n"
            "sum,,8,16,1,8,10,\nsum,,8,16,2,4,10,\nsum,,8,32,1,8,10,\nsum,,8,32,2,4,10,\n"
            "\"'=<script>\"\"a\"\",&'\",,0,,1,,10,10\n\"'=<script>\"\"a\"\",&'\",,0,,2,,10,10\n");
  EXPECT_EQ(pools, (std::set<std::size_t>{1, 2}));
  EXPECT_THAT(err, HasSubstr("[6/6] sum"));
}

TEST_F(Comparing, ASweepRunsATestOnceAlongAnAxisThatItLacks) {
  ASSERT_EQ(sweep({"fixed", "--sizes", "2..8", "--block-sizes", "16..64", "--threads", "1..2"}), 0) << err;
  EXPECT_EQ(rows({"threads"}), (Lines{"1", "2"}));
  EXPECT_EQ(err, "weft: --sizes changes nothing in fixed\nweft: --block-sizes changes nothing in fixed\n");
}

TEST_F(Comparing, ASweepRefusesBadUsageAndFailsOnAWrongResult) {
  expect_refusal({"sweep"}, "sweep needs a test");
  expect_refusal({"sweep", "sum", "--sizes", "1", "--size", "2"}, "give either --sizes or --size");
  expect_refusal({"sweep", "sum", "--csv", "-", "--json", "-"}, "--csv and --json cannot both");
  for (const char* threads : {"0,1", "1..8192"}) expect_refusal({"sweep", "sum", "-n", threads}, "--threads must be");
  EXPECT_EQ(sweep({"sum", "--sizes", "3"}), 2);
  EXPECT_EQ(err, "weft: not 3\n");
  add_test("wrong", {.compute = [](workloads::Context&) { return 41; }});
  EXPECT_EQ(sweep({"wrong"}), 1);
  EXPECT_THAT(out, HasSubstr("FAILED: wrong result"));
}

TEST_F(Comparing, ABaselineTakesTheReferencesPlace) {
  ASSERT_EQ(run_once({"sum", "--runtime", "sleep", "-n", "1"}), 0);
  const std::string old = folder.path("old.json");
  std::filesystem::rename(folder.path("rows.json"), old);
  scale = 1.25;
  EXPECT_EQ(run_once({"--runtime", "sleep", "-n", "1", "--baseline", old, "--strict"}), 1);
  EXPECT_EQ(err, "");
  EXPECT_EQ(rows({"test", "status", "ratio", "baseline_ms", "references", "notes"}),
            (Lines{R"(sum slow 1.25 8.0 {"peer":10.0} [])",
                   R"(fixed ok 1.0 null {"peer":10.0} ["the baseline has no time for sleep"])"}));
  EXPECT_THAT(out, HasSubstr("(NOT OK)   baseline\n"));
  EXPECT_THAT(out, HasSubstr("references: peer 10.00 ms"));

  EXPECT_EQ(run_once({"sum", "--runtime", "sleep", "-n", "2", "--baseline", old, "--strict"}), 0);
  EXPECT_THAT(err, HasSubstr("warning: the machine differs from that of " + old + " in its threads: 1 then, 2 now"));
  EXPECT_EQ(rows({"ratio"}), Lines{"0.625"});
  EXPECT_EQ(run_once({"sum", "--runtime", "sleep", "--block-size", "32", "--baseline", old}), 0);
  EXPECT_EQ(rows({"baseline_ms"}), Lines{"null"});
}

TEST_F(Comparing, ABaselineMayBeSavedAsUtf16) {
  ASSERT_EQ(run_once({"sum", "--runtime", "sleep", "-n", "1"}), 0);
  std::string wide = "\xFF\xFE";
  for (const char c : folder.read("rows.json")) wide += {c, '\0'};
  folder.write("old.json", wide);
  EXPECT_EQ(run_once({"sum", "--runtime", "sleep", "-n", "1", "--baseline", folder.path("old.json")}), 0) << err;
  EXPECT_EQ(rows({"baseline_ms"}), Lines{"8.0"});
}

TEST_F(Comparing, AFileThatIsNoSavedRunIsRefused) {
  const std::string path = folder.path("bad");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", ": it is not JSON"},
      {std::string(5000, '[') + std::string(5000, ']'), ": it is not what --json writes"},
      {R"({"format": 2})", ": its format is newer"},
      {R"({"format": 1, "rows": [7]})", ", row 1: it has no 'test'"},
      {R"({"format": 1, "rows": [{"test": "t", "status": "ok"}]})", ", row 1: it has no 'ms'"},
      {R"({"format": 1, "rows": [{"test": "t", "ms": -1}]})", ", row 1: 'ms' is not a time"},
      {R"({"format": 1, "rows": [{"size": "big"}]})", ", row 1: 'size' is not a whole number"}};
  folder.write("page", "old");
  for (const auto& [text, cause] : cases) {
    folder.write("bad", text);
    expect_refusal({"run", "--device", "cpu", "--baseline", path}, path + cause);
    expect_refusal({"report", path, "-o", folder.path("page")}, path + cause);
  }
  EXPECT_EQ(folder.read("page"), "old");
}

TEST_F(Comparing, AnotherProgramGivesTheSchedulerTestsReferences) {
  add_test("super_light_async");
  const std::string peer = script(R"([ "$*" = "-n 2 super_light_async" ] || exit 9
printf 'Test name: x\n[Serial]:\t\t[20.000] ms\r\n[Parallel + Always Spawn]: [fast] ms\n'
echo '[Parallel + Thread Pool + Sleep]:  [5] ms')");
  ASSERT_EQ(run_once({"super*", "-n", "2", "--reference-exe", peer}), 0) << out;
  EXPECT_EQ(rows({"status", "ratio"}), (Lines{"ok 0.5", "ok null", "ok null", "slow 2.0"}));
  EXPECT_THAT(out, HasSubstr("(OK)       a peer;$x (its own task bodies)\n"));
  EXPECT_THAT(out, HasSubstr("printed no time for [Parallel + Always Spawn]"));

  EXPECT_EQ(run_once({"super*", "sum", "-n", "1", "--runtime", "sleep", "--reference-exe", peer}), 1);
  EXPECT_EQ(rows({"status", "reason"}), (Lines{"ok null", "failed in a peer;$x, not in weft: it ended with status 9"}));
  EXPECT_EQ(run_once({"super*", "--reference-exe", script("echo hello")}), 1);
  EXPECT_THAT(out, HasSubstr("it printed no line such as"));
  expect_refusal({"run", "sum", "--reference-exe", peer}, "--reference-exe is for the scheduler tests");
  expect_refusal({"run", "--reference-exe", folder.path("none")}, "--reference-exe: cannot run");
}

TEST_F(Comparing, TheReportPlotsASweepAndKeepsTextAsText) {
  workloads::Test& sum = registry.test("sum");
  sum.name = sum.cpu.algorithms.front().name = markup;
  sum.types = {markup};
  ASSERT_EQ(sweep({"=*", "--sizes", "0,1..4,3", "-n", "1"}), 0) << err;
  std::filesystem::rename(folder.path("rows.json"), folder.path(markup));
  expect_refusal({"report", folder.path(markup), "-o", folder.path(std::string("./") + markup)},
                 "--output: the output would replace the input file");
  ASSERT_EQ(weft({"report", folder.path(markup), "-o", folder.path("page")}), 0) << err;
  const std::string page = folder.read("page");
  EXPECT_THAT(page, Not(HasSubstr("<script")));
  EXPECT_THAT(page, HasSubstr("<td>=&#60;script&#62;&#34;a&#34;,&#38;&#39;</td>"));
  // Doubling both size and time gives equal steps, and 10 ms beside 4 is a speed-up of 2.5.
  EXPECT_THAT(page, HasSubstr(R"(<polyline points="70.0,334.0 360.0,237.1 650.0,140.1 "/>)"));
  EXPECT_THAT(page, HasSubstr(R"(2.50×</td><td><div class="bar good"><b style="left:50.0%;width:16.5%">)"));
  EXPECT_THAT(page, HasSubstr("SKIPPED</td><td>not 3"));
}

}  // namespace
}  // namespace weft::harness
