#include "harness/planted.hpp"
#include "interface/errors.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>

namespace weft::harness {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

class Glance : public Program {
 protected:
  void add_against(const std::string& test, const std::string& reference, double ms) {
    add_test(test, {.references = [=](int& output) { return std::vector{Plant::reference(reference, ms, output)}; }});
  }
  void add_one_of_each() {
    add_against("fork_ahead", "peer", 25);
    add_against("fork_behind", "peer", 5);
    add_against("flattered", "naive loop", 900);
    add_test("wrong", {.compute = [](workloads::Context&) { return 7; }});
    add_test("absent", {.on_make = [] { throw workloads::Unavailable("no <such> thing"); }});
  }
};

TEST_F(Glance, HasALineForEachTestAndAColumnForEachVariant) {
  add_one_of_each();
  EXPECT_EQ(run({"--brief", "--repeat", "1"}), 1);
  EXPECT_THAT(out, AllOf(ContainsRegex(
                             "\n +serial +spawn +spin +sleep\nfork_ahead( +2.50[?]?){4}\nfork_behind( +0.50![?]?){4}\n"
                             "flattered +90.0[?]?( +90.0b[?]?){3}\nwrong( +FAILED){4}\n\n"),
                         HasSubstr("\nwrong FAILED: wrong result"), HasSubstr("\nSkipped 4 rows: no <such> thing\n"),
                         HasSubstr("weft hang event"), Not(HasSubstr("Results for"))));
  EXPECT_THAT(
      rows({"family", "runtime", "plain_baselines", "notes"}),
      ::testing::IsSupersetOf({"recursion sleep [] []",
                               R"(flattered sleep ["naive loop"] ["naive loop is a baseline, not a tuned peer"])"}));
}

TEST_F(Glance, OpensTheReportWithWinsAndLossesByFamily) {
  add_one_of_each();
  EXPECT_EQ(weft({"run", "--repeat", "1", "--json", folder.path("run.json")}), 1);
  ASSERT_EQ(weft({"report", folder.path("run.json"), "-o", folder.path("page.html")}), 0);
  const std::string page = folder.read("page.html");
  EXPECT_THAT(
      page.substr(0, page.find("weft ms")),
      AllOf(ContainsRegex(
                R"(recursion</td>[^/]*"good" style="flex-grow:4"><i>4</i></b><b class="poor" style="flex-grow:4")"),
            HasSubstr(R"(<td class="number poor">0.50!)"), HasSubstr("no &#60;such&#62; thing")));
}

TEST_F(Glance, SaysWhenAnotherProcessTookTheCpu) {
  const auto beside_a_busy_process = [] {
    const auto end =
        std::chrono::steady_clock::now() + std::chrono::milliseconds(150 + 5 * sysconf(_SC_NPROCESSORS_ONLN));
    const pid_t child = fork();
    while (child == 0 && std::chrono::steady_clock::now() < end) {
    }
    if (child == 0) _exit(0);
    waitpid(child, nullptr, 0);
    return workloads::Sample{10};
  };
  add_test("crowded", {.sample = beside_a_busy_process});
  EXPECT_EQ(run({"--runtime", "serial", "--repeat", "3"}), 0);
  EXPECT_THAT(out, HasSubstr("busy: other processes took "));
  EXPECT_THAT(rows({"busy"}), ::testing::ElementsAre("true"));
}

}  // namespace
}  // namespace weft::harness
