#include "harness/planted.hpp"
#include "interface/errors.hpp"
#include "machine/gpus.hpp"
#include "program.hpp"

#include <gmock/gmock.h>

namespace weft::harness {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using workloads::Arguments;
using workloads::Context;
using Lines = std::vector<std::string>;

/// The tests `fixed`, `sum`, `sum_twice` and `on_gpu`, and the command `sum`.
class Usage : public Program {
 protected:
  Usage() {
    add_test("fixed").pools_only = true;

    workloads::Test& sum = add_test("sum");
    sum.size_unit = "elements";
    sum.types = {"i32", "f64"};
    sum.takes_fill = true;
    sum.options = {{"--passes", "Passes", "1"}, {.names = "--inclusive", .help = "Inclusive", .is_flag = true}};
    sum.cpu.algorithms = {{"tuned"}, {"naive", true}, {"other"}};
    sum.cpu.sizes = {1000, 2000};
    sum.cpu.quick_sizes = {10};
    sum.cuda = sum.cpu;

    add_test("sum_twice").options = {{"--passes", "Passes", "2"}};

    workloads::Test& on_gpu = add_test("on_gpu");
    std::swap(on_gpu.cpu, on_gpu.cuda);

    registry.commands.push_back({.name = "sum",
                                 .summary = "Echoes",
                                 .example = "weft sum word -o out",
                                 .options = {{"word", "A word"},
                                             {"-a", "A factor", "2"},
                                             {.names = "-o,--output", .help = "A file", .is_required = true}},
                                 .cpu = echo});
  }

  static bool echo(const Arguments& arguments, Context& context, std::ostream& results) {
    const std::string& word = arguments.text("word");
    if (word == "missing") throw workloads::InputError("cannot read 'missing'");
    if (word == "throw") context.tasks.launch(1, [](std::size_t) { throw std::runtime_error("thrown"); });
    results << word << ' ' << arguments.real("-a") << ' ' << arguments.text("--output") << ' '
            << to_string(context.tasks.variant()) << ' ' << context.tasks.threads();
    return word != "wrong";
  }

  Lines planned(Lines args, const Lines& fields) {
    args.insert(args.end(), {"--device", "cpu", "--runtime", "sleep", "--repeat", "1"});
    EXPECT_EQ(run(args), 0) << err;
    return rows(fields);
  }
};

TEST_F(Usage, BadFlagsGetOneMessageBeforeAnyWork) {
  expect_refusal({}, "a command is required");
  expect_refusal({"walk"}, "unknown command 'walk'");
  expect_refusal({"info", "sum"}, "unexpected argument 'sum'; see 'weft info --help'");
  expect_refusal({"run", "--fast"}, "unknown option '--fast'; see 'weft run --help'");
  expect_refusal({"run", "-n"}, "--threads needs a value; see 'weft run --help'");
  expect_refusal({"run", "-n", "1", "-n", "2"}, "--threads is given more than once");
  expect_refusal({"run", "--quick=no"}, "--quick takes no value");
  expect_refusal({"run", "sum", "nothing*"}, "no test matches 'nothing*'");
  expect_refusal({"run", "--runtime", "fast"}, "--runtime must be one of serial, spawn, spin, sleep, all, not 'fast'");
  for (const char* threads : {"0", "-1", "4097", "two", ""}) {
    expect_refusal({"run", "--threads", threads}, "--threads must be a whole number from 1 to 4096");
  }
  expect_refusal({"info", "--device", "tpu"}, "--device must be one of auto, cpu, cuda");
  expect_refusal({"list", "--log-level", "loud"}, "--log-level must be one of trace,");
  expect_refusal({"run", "--log-file", folder.path(".")}, "cannot open the log file");
  expect_refusal({"run", "--json", folder.path("none/rows.json")}, "cannot write '");
  expect_refusal({"run", "--size", "big"}, "--size must be a size");
  expect_refusal({"run", "--fill", "twos"}, "--fill must be one of random, ones");
  expect_refusal({"run", "--seed", "-1"}, "--seed must be a whole number");
  expect_refusal({"run", "--repeat", "0"}, "--repeat must be a whole number from 1");
}

TEST_F(Usage, AFlagMustFitEveryNamedTestAndSomeSelectedOne) {
  expect_refusal({"run", "sum", "--algorithm", "x"}, "sum has no algorithm 'x'; choose from naive, other, tuned");
  expect_refusal({"run", "sum", "--algorithm", "naive,x"}, "no selected test has the algorithm 'x'");
  expect_refusal({"run", "--type", "i8"}, "no selected test has the type 'i8'; choose from f64, i32");
  expect_refusal({"run", "sum", "fixed", "--type", "f64"}, "fixed has no type 'f64'");
  expect_refusal({"run", "sum", "fixed", "--size", "5"}, "fixed takes no --size");
  expect_refusal({"run", "fix*", "--passes", "5"}, "no selected test takes --passes");
  expect_refusal({"run", "on_gpu", "--device", "cpu"}, "on_gpu runs only on cuda");
}

TEST_F(Usage, SelectsByNameAndGlobInTheTablesOrder) {
  EXPECT_EQ(planned({}, {"test", "size", "default"}),
            (Lines{"fixed 0 true", "sum 1000 true", "sum 2000 true", "sum_twice 0 true"}));
  EXPECT_EQ(planned({"s*", "fixed", "sum", "--quick"}, {"test", "size"}), (Lines{"fixed 0", "sum 10", "sum_twice 0"}));
  EXPECT_TRUE(made.at(0).quick);
}

TEST_F(Usage, FlagsReachTheTestsThatHaveThem) {
  EXPECT_EQ(planned({"s*", "--size", "2^4-3", "--algorithm", "naive,tuned"}, {"test", "algorithm", "size", "default"}),
            (Lines{"sum tuned 13 true", "sum naive 13 false", "sum_twice plain 0 true"}));
  EXPECT_EQ(planned({"sum", "--quick", "--algorithm", "all"}, {"algorithm"}), (Lines{"tuned", "naive", "other"}));
  EXPECT_EQ(planned({"--quick", "--type", "f64"}, {"type", "default"}), (Lines{"true", "f64 false", "true"}));
  EXPECT_EQ(planned({"--quick", "--fill", "ones"}, {"default"}), (Lines{"true", "false", "true"}));
  EXPECT_EQ(made.at(1).fill, workloads::Fill::ones);
  EXPECT_EQ(planned({"fixed", "--seed", "9"}, {"seed", "default"}), Lines{"9 false"});
}

TEST_F(Usage, TestsShareAnOptionAndKeepTheirOwnDefaults) {
  EXPECT_EQ(planned({"s*", "--quick"}, {"options"}), (Lines{R"({"--passes":"1"})", R"({"--passes":"2"})"}));
  EXPECT_EQ(planned({"s*", "--quick", "--passes", "2"}, {"default"}), (Lines{"false", "true"}));
  EXPECT_EQ(made.at(0).arguments.text("--passes"), "2");
  EXPECT_FALSE(made.at(0).arguments.has("--inclusive"));
  EXPECT_EQ(planned({"--inclusive", "sum", "--quick"}, {"default"}), Lines{"false"});
  EXPECT_TRUE(made.at(0).arguments.has("--inclusive"));

  registry.test("sum_twice").options.front().help = "Rounds";
  ASSERT_EQ(weft({"run", "--help"}), 0);
  EXPECT_THAT(out, ::testing::ContainsRegex("such as sum: Passes\n +For tests such as sum_twice: Rounds"));
}

TEST_F(Usage, UnsetFlagsFollowTheEnvironment) {
  setenv("WEFT_RUNTIME", "spawn", 1);
  setenv("WEFT_THREADS", "3", 1);
  ASSERT_EQ(run({"sum_twice"}), 0);
  EXPECT_EQ(rows({"runtime", "threads"}), Lines{"spawn 3"});
  ASSERT_EQ(run({"fixed", "--runtime", "all", "-n", "1"}), 0);
  EXPECT_EQ(rows({"runtime", "threads"}), (Lines{"spin 1", "sleep 1"}));
  ASSERT_EQ(run({"fixed"}), 0);
  EXPECT_EQ(rows({"runtime", "status", "reason"}), Lines{"spawn skipped it runs under spin and sleep only"});

  setenv("WEFT_THREADS", "0", 1);
  expect_refusal({"run"}, "WEFT_THREADS must be");
  setenv("WEFT_RUNTIME", "fast", 1);
  expect_refusal({"run", "-n", "2"}, "WEFT_RUNTIME must be");
  EXPECT_EQ(weft({"info", "-n", "2", "--runtime", "spin"}), 0);
}

TEST_F(Usage, SaysWhyThereAreNoCudaRows) {
  const Gpus gpus = find_gpus();
  if (!gpus.found.empty()) GTEST_SKIP() << "there is a GPU";
  expect_refusal({"run", "--device", "cuda"}, "--device cuda needs a GPU, but " + gpus.why_none);
  expect_refusal({"sum", "word", "-o", "out", "--device", "cuda"}, "--device cuda needs a GPU");
  ASSERT_EQ(run({"--quick", "--runtime", "sleep"}), 0);
  EXPECT_THAT(out, HasSubstr("GPU: none, so no CUDA rows: " + gpus.why_none));
  EXPECT_EQ(rows({"device"}), Lines(3, "cpu"));
  ASSERT_EQ(run({"sum", "on_gpu", "--quick", "--runtime", "sleep"}), 0);
  EXPECT_EQ(rows({"test", "device", "status"}), (Lines{"sum cpu ok", "on_gpu cuda skipped"}));
}

TEST_F(Usage, RunsAWorkloadsCommand) {
  EXPECT_EQ(weft({"sum", "run", "-o", "a b", "-n", "2"}), 0);
  EXPECT_EQ(out, "run 2 a b sleep 2");
  EXPECT_EQ(weft({"--runtime", "spin", "-n", "3", "sum", "-a", "-1.5", "--output=-", "wrong"}), 1);
  EXPECT_EQ(out, "wrong -1.5 - spin 3");
  EXPECT_EQ(weft({"sum", "throw", "-o", "out"}), 1);
  EXPECT_EQ(err, "weft: thrown\n");
  expect_refusal({"sum", "word"}, "--output is required; see 'weft sum --help'");
  expect_refusal({"sum", "missing", "-o", "out"}, "cannot read 'missing'");
  expect_refusal({"sum", "word", "-o", "out", "--runtime", "all"}, "--runtime all is for run and sweep");
}

TEST_F(Usage, ACommandTakesAGpuUnlessItPrefersTheCpu) {
  workloads::Command& sum = registry.command("sum");
  sum.cuda = [](const Arguments&, Context& context, std::ostream& results) {
    return results << "cuda" && context.gpu != nullptr;
  };
  sum.prefers_cpu = [](const Arguments& arguments) { return arguments.text("word") == "small"; };
  EXPECT_EQ(weft({"sum", "large", "-o", "out"}), 0);
  EXPECT_EQ(out == "cuda", !find_gpus().found.empty());
  EXPECT_EQ(weft({"sum", "small", "-o", "out"}), 0);
  EXPECT_THAT(out, HasSubstr("small"));
}

TEST_F(Usage, ListsTestsWithTheirChoices) {
  ASSERT_EQ(weft({"list"}), 0);
  EXPECT_THAT(out, HasSubstr("    cuda     tuned, naive, other; 1000, 2000 elements\n"
                             "    types    i32, f64\n"
                             "    options  --fill, --passes 1, --inclusive\n"));
  ASSERT_EQ(weft({"list", "--device", "cpu"}), 0);
  EXPECT_THAT(out, Not(HasSubstr("on_gpu")));
}

TEST_F(Usage, ListsTheNamedTestsWithTheirSummariesInOneColumn) {
  add_test("fixed_with_a_very_long_name");
  ASSERT_EQ(weft({"list", "fix*"}), 0) << err;
  EXPECT_EQ(out,
            "fixed                      Planted\n"
            "fixed_with_a_very_long_name\n"
            "                           Planted\n");
}

TEST_F(Usage, OutputThatIsLostIsAnError) {
  std::ostream broken(nullptr);
  std::ostringstream errors;
  EXPECT_EQ(run_program(registry, {"list"}, {broken, errors}), 2);
  EXPECT_EQ(errors.str(), "weft: cannot write to standard output\n");
}

TEST_F(Program, EveryBuiltInHelpHasAnExample) {
  registry = workloads::built_in_workloads();
  Lines commands{"run", "sweep", "report", "list", "info", "hang"};
  for (const workloads::Command& command : registry.commands) commands.push_back(command.name);
  for (const std::string& command : commands) {
    EXPECT_EQ(weft({command, "--help"}), 0) << err;
    EXPECT_THAT(out, HasSubstr("Example:\n  weft " + command));
  }
  EXPECT_EQ(weft({"--help"}), 0);
  EXPECT_THAT(out, HasSubstr("Example:\n  weft "));
  EXPECT_EQ(weft({"--version"}), 0);
  EXPECT_THAT(out, ::testing::MatchesRegex("weft [0-9]+\\.[0-9]+\\.[0-9]+\n"));
}

}  // namespace
}  // namespace weft::harness
