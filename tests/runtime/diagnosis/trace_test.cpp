#include "platform/text.hpp"
#include "runtime/fixture.hpp"
#include "runtime/stand_in_gpu.hpp"
#include "support/scratch_folder.hpp"

#include <nlohmann/json.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <map>

namespace weft::testing {
namespace {

using nlohmann::json;

struct Slice {
  std::string name;
  std::string track;
  double begin = 0;
  double end = 1e18;  ///< For one that has not ended.
};

/// A trace as a viewer understands it.
struct Timeline {
  explicit Timeline(const std::string& text) {
    const json events = json::parse(text).at("traceEvents");
    std::map<std::string, std::string> track_names;
    std::map<std::string, std::vector<std::size_t>> open;
    const auto track = [](const json& event) {
      return event.at("pid").dump() + "/" + event.value("tid", json()).dump();
    };
    for (const json& event : events) {
      if (event.value("name", "") == "thread_name") track_names[track(event)] = event["args"]["name"];
    }
    for (const json& event : events) {
      const std::string phase = event.at("ph");
      if (phase == "B") open[track(event)].push_back(slices.size());
      if (phase == "B" || phase == "X") slices.push_back({event["name"], track_names.at(track(event)), event["ts"]});
      if (phase == "X") slices.back().end = slices.back().begin + event["dur"].get<double>();
      if (phase != "E") continue;
      slices.at(open[track(event)].at(open[track(event)].size() - 1)).end = event["ts"];
      open[track(event)].pop_back();
    }
    for (const json& event : events) {
      if (event["ph"] != "s" && event["ph"] != "f") continue;
      (event["ph"] == "s" ? arrows[event["id"]].first : arrows[event["id"]].second) =
          name_at(track_names.at(track(event)), event["ts"]);
    }
  }

  [[nodiscard]] std::string name_at(const std::string& track, double time) const {
    std::string innermost;
    for (const Slice& slice : slices) {
      if (slice.track == track && slice.begin <= time && time <= slice.end) innermost = slice.name;
    }
    return innermost;
  }
  [[nodiscard]] const Slice& last(const std::string& name) const {
    const auto found =
        std::find_if(slices.rbegin(), slices.rend(), [&](const Slice& slice) { return slice.name == name; });
    if (found == slices.rend()) throw std::runtime_error("the trace has no " + name);
    return *found;
  }
  [[nodiscard]] bool has_arrow(const std::string& from, const std::string& to) const {
    return std::ranges::any_of(arrows, [&](const auto& arrow) { return arrow.second == std::pair(from, to); });
  }

  std::vector<Slice> slices;
  std::map<int, std::pair<std::string, std::string>> arrows;
};

class Trace : public ::testing::TestWithParam<Configuration> {
 protected:
  [[nodiscard]] Options options() {
    return {.variant = std::get<0>(GetParam()),
            .threads = std::get<1>(GetParam()),
            .log_callback = log_book.callback(),
            .trace = folder.path("trace.json")};
  }
  [[nodiscard]] Timeline timeline() const { return Timeline(folder.read("trace.json")); }

  ScratchFolder folder;
  LogBook log_book;
};
WEFT_RUN_UNDER(Trace, all_variants, 3);

TEST_P(Trace, ShowsThreadsStreamsEdgesAndTheCriticalPath) {
  const auto nap = [] { std::this_thread::sleep_for(std::chrono::milliseconds(20)); };
  {
    TaskSystem tasks(options());
    StandInGpu gpu(tasks);
    const Event file = tasks.event({.name = "file"});
    const Launch load = tasks.launch(4, nothing, {.name = "load", .after = {file}});
    const Launch scan = gpu.kernel(nap, {.name = "scan", .after = {load}});
    const Launch sort = gpu.kernel(nap, {.name = "sort", .after = {scan}});
    tasks.launch(1, nothing, {.name = "save", .after = {sort}});
    file.set();
  }
  const Timeline seen = timeline();
  EXPECT_EQ(seen.last("scan").track, "device 0, stream 0");
  EXPECT_GE(seen.last("scan").end - seen.last("scan").begin, 20'000);
  EXPECT_GE(seen.last("save").begin, seen.last("sort").end);
  EXPECT_TRUE(seen.has_arrow("file", "load") && seen.has_arrow("load", "scan"));
  EXPECT_TRUE(seen.has_arrow("scan", "sort") && seen.has_arrow("sort", "save"));
  EXPECT_THAT(log_book.take(), AllOf(::testing::ContainsRegex("critical path: [0-9.]+ m?s in 4 launches"),
                                     HasSubstr("in GPU launch 'scan'"), HasSubstr("% device 0, stream 0")));
}

TEST_P(Trace, IsWholeAfterAReportAndKeepsNamesAsText) {
  const std::string name = R"(a "b" \ </script> é)";
  TaskSystem tasks(options());
  tasks.run(1, nothing, {.name = "line\nbreak \xff"});
  const auto look = [&](std::size_t) {
    static_cast<void>(tasks.report());
    const Timeline seen = timeline();
    EXPECT_EQ(seen.last(name).end, Slice().end);
    EXPECT_LT(seen.last("line\uFFFDbreak \uFFFD").end, Slice().end);
  };
  tasks.run(1, look, {.name = name});
}

TEST_P(Trace, FollowsTheCriticalPathThroughTasksThatLaunch) {
  std::function<void(int)> relay;
  {
    TaskSystem tasks(options());
    relay = [&](int left) {
      std::this_thread::sleep_for(std::chrono::milliseconds(30));
      if (left > 0) tasks.launch(1, [&relay, left](std::size_t) { relay(left - 1); });
    };
    tasks.launch(1, [&](std::size_t) { relay(3); });
    tasks.sync();
  }
  EXPECT_THAT(log_book.take(), HasSubstr(" in 4 launches"));
}

TEST_P(Trace, ShowsAKernelThatHangs) {
  TaskSystem tasks(options());
  StandInGpu gpu(tasks);
  const auto look = [&] {
    await([&] { return tasks.report().find("is still running") != std::string::npos; });
    EXPECT_THAT(folder.read("trace.json"), ::testing::ContainsRegex(R"("ph":"i"[^{]*"name":"stuck")"));
  };
  tasks.wait(gpu.kernel(look, {.name = "stuck"}));
}

TEST_P(Trace, OfAChildProcessGoesToItsOwnFile) {
  if (sanitized) GTEST_SKIP() << "a sanitizer does not let a forked child start threads";
  TaskSystem(options()).run(1, nothing, {.name = "parent"});
  const pid_t child = fork();
  if (child == 0) {
    TaskSystem(options()).run(1, nothing, {.name = "child"});
    _exit(0);
  }
  waitpid(child, nullptr, 0);
  EXPECT_EQ(timeline().slices.back().name, "parent");
  EXPECT_EQ(Timeline(folder.read("trace.json." + std::to_string(child))).slices.at(0).name, "child");
}

TEST_P(Trace, IsSharedByTaskSystemsAndWrittenAsItGrows) {
  TaskSystem(options()).run(1, nothing, {.name = "first"});
  TaskSystem tasks(options());
  for (int i = 0; i < 2000; ++i) tasks.run(1, nothing, {.name = "second"});
  const Timeline seen = timeline();
  EXPECT_EQ(seen.slices.front().name, "first");
  EXPECT_GT(seen.slices.size(), 1000);
}

TEST(Names, KeepValidUtf8AndLoseEveryOtherByte) {
  using detail::printable;
  const std::string valid = "a\u00A0\u07FF\u0800\uD7FF\uE000\uFFFF\U00010000\U0010FFFF";
  EXPECT_EQ(printable(valid), valid);
  // Controls, a stray byte, overlong forms, a surrogate, past U+10FFFF, and cut off.
  for (const std::string bad : {"\x7f", "\xc2\x9f", "\x80", "\xc0\xaf", "\xe0\x9f\xbf", "\xf0\x8f\xbf\xbf",
                                "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xf8\x88\x80\x80\x80", "\xe2\x82"}) {
    std::string marks;
    while (marks.size() < 3 * bad.size()) marks += "\uFFFD";
    EXPECT_EQ(printable(bad), marks);
    EXPECT_EQ(printable(bad + valid), marks + valid);
  }
}

}  // namespace
}  // namespace weft::testing
