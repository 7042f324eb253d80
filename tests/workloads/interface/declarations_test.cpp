// What the dependency check, a flow and a timeout see of the public calls that make several launches.

#include "support/wait_unseen.hpp"

#include <weft/errors.hpp>
#include <weft/workloads/atax.hpp>
#include <weft/workloads/render.hpp>
#include <weft/workloads/search.hpp>
#include <weft/workloads/sort.hpp>
#include <weft/workloads/stencil.hpp>

#include <gtest/gtest.h>

#include <array>
#include <vector>

namespace weft::workloads {
namespace {

constexpr std::size_t floats = 192;
constexpr std::array<float, floats> zeros{};
constexpr std::array<kernels::render::Circle, 1> one_circle{};

struct PublicCall {
  const char* name;
  Launch (*launch)(TaskSystem&, std::span<float> output, const LaunchOptions&);
};

constexpr std::array<PublicCall, 5> public_calls{{
    {"atax", [](TaskSystem& tasks, std::span<float> output,
                const LaunchOptions& options) { return atax(tasks, zeros, zeros, output, options); }},
    {"draw_circles",
     [](TaskSystem& tasks, std::span<float> output, const LaunchOptions& options) {
       return draw_circles(tasks, one_circle, {8, 8}, output, options);
     }},
    {"grid_search",
     [](TaskSystem& tasks, std::span<float> output, const LaunchOptions& options) {
       const std::vector<GridAxis> axes{{.start = 0, .step = 1, .count = 10}};
       const std::vector<GridConstraint> seven{{.coefficients = {1}, .target = 7, .tolerance = 0}};
       const auto keep = [output](std::span<const double> point) { output[0] = static_cast<float>(point[0]); };
       return grid_search(tasks, axes, seven, keep, options);
     }},
    {"sort", [](TaskSystem& tasks, std::span<float> output,
                const LaunchOptions& options) { return sort<float>(tasks, zeros, output, options); }},
    {"stencil", [](TaskSystem& tasks, std::span<float> output,
                   const LaunchOptions& options) { return stencil(tasks, zeros, output, {3, 8, 8}, 3, options); }},
}};

/// After calls that each have an output of their own, and that nothing orders.
std::size_t missing_edges_of(const PublicCall& call, const LaunchOptions& options) {
  std::vector<std::array<float, floats>> outputs(64);
  TaskSystem tasks({.variant = Variant::sleep, .threads = 2, .log_level = LogLevel::off, .check_deps = true});
  for (auto& output : outputs) testing::wait_unseen(tasks, call.launch(tasks, output, options));
  tasks.sync();
  return tasks.missing_edges();
}

TEST(Declarations, LeaveOutScratchThatAnotherCallMayGet) {
  for (const PublicCall& call : public_calls) EXPECT_EQ(missing_edges_of(call, {}), 0) << call.name;
}

TEST(Declarations, IncludeTheCallers) {
  const std::array<int, 1> shared{};
  for (const PublicCall& call : public_calls) EXPECT_GT(missing_edges_of(call, {.writes = {shared}}), 0) << call.name;
}

TEST(Declarations, OrderAWholeCallInAFlow) {
  for (const PublicCall& call : public_calls) {
    std::array<float, floats> output{};
    TaskSystem tasks({.variant = Variant::sleep, .threads = 2, .check_deps = true});
    // The search's sink is the caller's own code.
    const LaunchOptions options =
        call.name == std::string_view("grid_search") ? LaunchOptions{.writes = {output}} : LaunchOptions{};
    const Event written = tasks.event();
    Launch whole;
    const Launch flow = tasks.flow([&] {
      tasks.launch(1, [](std::size_t) {}, {.after = {written}, .writes = {output}});
      whole = call.launch(tasks, output, options);
      tasks.launch(1, [&](std::size_t) { EXPECT_EQ(whole.status(), Status::done) << call.name; }, {.reads = {output}});
    });
    EXPECT_EQ(whole.status(), Status::pending);
    written.set();
    tasks.wait(flow);
    EXPECT_EQ(tasks.missing_edges(), 0) << call.name;
  }
}

TEST(Declarations, LetATimeoutEndAWholeCall) {
  for (const PublicCall& call : public_calls) {
    std::array<float, floats> output{};
    TaskSystem tasks({.variant = Variant::sleep, .threads = 2});
    const Event never = tasks.event();
    EXPECT_THROW(tasks.wait(call.launch(tasks, output, {.after = {never}, .timeout = std::chrono::milliseconds(1)})),
                 TimedOut)
        << call.name;
    tasks.sync();
  }
}

}  // namespace
}  // namespace weft::workloads
